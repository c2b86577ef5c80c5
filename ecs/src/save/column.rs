//! Runs of one member's values in postcard, with the sum of their shapes.
//!
//! postcard doesn't describe itself, so a changed type could misread its bytes. The shapes of
//! the values that were written are summed, and so are those of the values that are read; a
//! difference is a changed type.

mod plain;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::plain::read_plain;
use crate::encoding::{Guard, digest_of, read, shape_of};
use crate::meta::{Erased, Migration, Saving};
use crate::raw::{ColumnSlice, Component, SpareBytes, write_spare};

/// A type that can be saved.
#[doc(hidden)]
pub trait Saveable: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Saveable for T {}

/// Appends values to a buffer.
pub struct Encoder<'a> {
    pub bytes: &'a mut Vec<u8>,
    shapes: Shapes,
}

/// The shapes of the values that have been appended.
#[derive(Default)]
struct Shapes {
    sum: u64,
    /// Those that have been read back, and the latest of them, or zero.
    proven: HashSet<u64>,
    latest: u64,
}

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
fn append_in_place<T: Serialize>(bytes: &mut Vec<u8>, value: &T) -> postcard::Result<()> {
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

impl<'a> Encoder<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, shapes: Shapes::default() }
    }

    pub fn shape(&self) -> u64 {
        self.shapes.sum
    }

    #[inline]
    pub fn push<T: Saveable>(&mut self, value: &T) -> Result<(), String> {
        self.shapes.append(self.bytes, value)
    }

    /// Appends values of the component `C`.
    pub fn push_all<C: Component + Saveable>(
        &mut self,
        values: ColumnSlice<'_>,
    ) -> Result<(), String> {
        self.shapes.append_all::<C>(self.bytes, values)
    }
}

impl Shapes {
    /// As an argument of its own, the buffer is known to overlap nothing.
    #[inline(never)]
    fn append_all<C: Component + Saveable>(
        &mut self,
        bytes: &mut Vec<u8>,
        values: ColumnSlice<'_>,
    ) -> Result<(), String> {
        values.try_for_each(
            #[inline(always)]
            |value: &C| self.append(bytes, value),
        )
    }

    #[inline(always)]
    fn append<T: Saveable>(&mut self, bytes: &mut Vec<u8>, value: &T) -> Result<(), String> {
        let shape = shape_of(value).map_err(|flaw| flaw.to_string())?;
        let start = bytes.len();
        append_in_place(bytes, value).map_err(|error| error.to_string())?;
        self.sum = self.sum.wrapping_add(shape);
        if self.latest == shape { Ok(()) } else { self.prove::<T>(&bytes[start..], shape) }
    }

    /// Reads the first value of each shape back, so that a type which postcard can write but
    /// not read is refused now, while the world still has it.
    #[cold]
    fn prove<T: Saveable>(&mut self, bytes: &[u8], shape: u64) -> Result<(), String> {
        if self.latest == 0 || !self.proven.contains(&shape) {
            let guard = Guard::new(bytes.len());
            let mut decoder = Decoder::new(bytes, &guard, 0);
            let read_back = decoder.exactly::<T>().and_then(|_| decoder.finish(Some(shape)));
            read_back.map_err(|why| format!("it wouldn't read back ({why}); serde's `untagged`, `tag` and `flatten` need a format that describes itself"))?;
        }
        self.proven.extend(Some(self.latest).filter(|&latest| latest != 0));
        self.latest = shape;
        Ok(())
    }
}

/// Reads values of one version.
#[derive(Clone)]
pub struct Decoder<'a> {
    rest: &'a [u8],
    /// Whether every value so far was plain.
    is_plain: bool,
    guard: &'a Guard<'a>,
    version: u32,
    shape: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], guard: &'a Guard<'a>, version: u32) -> Self {
        Self { rest: bytes, is_plain: true, guard, version, shape: 0 }
    }

    /// The next value, migrated if need be. Its member's `check_version` has passed.
    #[inline(always)]
    pub fn next<T: Saveable>(&mut self, saving: &Saving<T>) -> Result<T, String> {
        match saving.migration(self.version) {
            None => self.exactly(),
            Some(migration) => self.apart(migration.decode),
        }
    }

    #[inline(always)]
    fn exactly<T: Saveable>(&mut self) -> Result<T, String> {
        let may_be_plain = !core::mem::needs_drop::<T>() && self.is_plain;
        let value = match if may_be_plain { read_plain(self.rest) } else { None } {
            Some((value, rest)) => {
                self.rest = rest;
                value
            }
            None => self.apart(Self::guarded)?,
        };
        self.shape = self.shape.wrapping_add(shape_of(&value).map_err(|flaw| flaw.to_string())?);
        Ok(value)
    }

    /// Makes a call on a copy, so that this can stay in registers through the loop over a column.
    #[inline(always)]
    fn apart<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        let mut copy = self.clone();
        let result = call(&mut copy);
        *self = copy;
        result
    }

    #[inline(never)]
    fn guarded<T: Saveable>(&mut self) -> Result<T, String> {
        self.is_plain = false;
        let mut from = postcard::Deserializer::from_bytes(self.rest);
        let value = read(&mut from, self.guard).map_err(|error| explain(&error, self.guard))?;
        self.rest = from.finalize().map_err(|error| error.to_string())?;
        Ok(value)
    }

    /// Makes sure that the values took all the bytes, and have this sum of shapes.
    pub fn finish(self, shape: Option<u64>) -> Result<(), String> {
        match self.rest {
            [] if shape.is_none_or(|shape| shape == self.shape) => Ok(()),
            [] => Err("its fields, their types or its variants differ".into()),
            _ => Err("it takes fewer bytes than were saved".into()),
        }
    }
}

/// The one value in `bytes`, which this program wrote.
#[inline(always)]
pub fn decode_current<T: Saveable>(bytes: &[u8]) -> Option<T> {
    #[inline(never)]
    fn guarded<T: Saveable>(bytes: &[u8]) -> Option<T> {
        Decoder::new(bytes, &Guard::new(bytes.len()), 0).guarded().ok()
    }

    let plain = if core::mem::needs_drop::<T>() { None } else { read_plain(bytes) };
    plain.map(|(value, _)| value).or_else(|| guarded(bytes))
}

#[cold]
fn explain(error: &postcard::Error, guard: &Guard<'_>) -> String {
    let reason = guard.take_reason().unwrap_or_else(|| error.to_string().to_lowercase());
    match guard.take_path() {
        path if path.is_empty() => reason,
        path => format!("at `{path}`: {reason}"),
    }
}

/// Reads one value from any format, and gives it with the digest of what was written.
type Parse<T> =
    fn(&mut dyn erased_serde::Deserializer<'_>, &Guard<'_>) -> erased_serde::Result<(T, u64)>;

impl Erased {
    #[inline(always)]
    pub(super) fn downcast<T: 'static>(self) -> &'static T {
        self.0.downcast_ref().expect("a derive gives `save` the type that it asks for")
    }
}

/// What a [`Migration`] holds.
pub struct OlderVersion<T> {
    decode: fn(&mut Decoder<'_>) -> Result<T, String>,
    parse: Parse<T>,
}

impl<T: 'static> Migration<T> {
    pub const fn of<Old: Saveable + Into<T>>() -> Self {
        let functions = const {
            &OlderVersion {
                decode: |from| from.exactly::<Old>().map(Old::into),
                parse: parse_as::<Old, T>,
            }
        };
        Self(Erased(functions), core::marker::PhantomData)
    }
}

fn parse_as<Old: Saveable + Into<T>, T>(
    from: &mut dyn erased_serde::Deserializer<'_>,
    guard: &Guard<'_>,
) -> erased_serde::Result<(T, u64)> {
    let value: Old = read(from, guard)?;
    let digest = digest_of(&value).map_err(serde::de::Error::custom)?;
    Ok((value.into(), digest))
}

impl<T: Saveable> Saving<T> {
    /// `None` for the current version.
    #[inline(always)]
    fn migration(&self, version: u32) -> Option<&'static OlderVersion<T>> {
        let age = self.version.checked_sub(version)?.checked_sub(1)?;
        Some(self.older.iter().rev().nth(age as usize)?.0.downcast())
    }

    pub(super) fn parser(&self, version: u32) -> Parse<T> {
        self.migration(version).map_or(parse_as::<T, T>, |migration| migration.parse)
    }
}
