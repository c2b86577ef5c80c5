//! Appending postcard to a buffer.

use alloc::vec::Vec;

use serde::Serialize;

use crate::raw::{SpareBytes, write_spare};

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Appends a value, with no checks.
#[inline(always)]
pub fn append<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) -> postcard::Result<()> {
    value.serialize(&mut postcard::Serializer { output: Append(bytes) })
}

impl postcard::ser_flavors::Flavor for SpareBytes<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if self.try_append(bytes) { Ok(()) } else { Err(postcard::Error::SerializeBufferFull) }
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// As [`append`], but it starts again in a larger buffer if the value doesn't fit. With no growing
/// to do, the value's `serialize` is small enough to be inlined into the loop over a column.
#[inline(always)]
pub fn append_in_place<T: Serialize>(bytes: &mut Vec<u8>, value: &T) -> postcard::Result<()> {
    // One test for this much lets the optimiser drop those of a value with a fixed size.
    let likely_size = size_of::<T>().min(256);
    loop {
        let start = bytes.len();
        if bytes.capacity() - start >= likely_size
            && let Some(outcome) = write_spare(
                bytes,
                #[inline(always)]
                |output| {
                    let mut to = postcard::Serializer { output };
                    let outcome = value.serialize(&mut to);
                    (to.output, outcome)
                },
            )
        {
            return outcome;
        }
        core::hint::cold_path();
        let more = likely_size.max(bytes.capacity() - start + 1);
        *bytes = with_room(core::mem::take(bytes), more);
    }
}

/// It takes the buffer by value. If a call could see where that is, the loop over a column would
/// have to load its length again after every byte that it stored.
#[inline(never)]
fn with_room(mut bytes: Vec<u8>, more: usize) -> Vec<u8> {
    bytes.reserve(more);
    bytes
}
