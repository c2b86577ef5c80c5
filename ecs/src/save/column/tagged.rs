//! The values that postcard can't hold, which are written in the tagged encoding.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Saveable;
use crate::encoding::{Guard, TaggedReader, digest_of, naming_entities, read, write_tagged};
use crate::save::timer_ids::keeping_timer_ids;

/// The start of a lone value in the tagged encoding. A value whose postcard would start with these
/// bytes is written in the tagged encoding too.
pub const TAGGED_MARK: &[u8] = b"\x89ECSV\r\n\x1a";

/// Whether a value that [`take_value`](super::Encoder::take_value) gave is in the tagged encoding.
#[inline]
pub fn is_tagged(value: &[u8]) -> bool {
    value.starts_with(TAGGED_MARK)
}

/// Appends a value, and returns its digest. The value is read back, so that one which would be lost
/// is refused now, while the world still has it.
#[cold]
pub fn append_tagged<T: Saveable>(bytes: &mut Vec<u8>, value: &T) -> Result<u64, String> {
    let (start, digest) = (bytes.len(), digest_of(value).map_err(|flaw| flaw.to_string())?);
    write_tagged(value, bytes).map_err(|flaw| flaw.to_string())?;
    match digest_of_tagged::<T>(&bytes[start..], false) {
        Ok(found) if found == digest => Ok(digest),
        Ok(_) => Err("it would read back as another value; if it is an `untagged` enum, an earlier variant takes this one's data".into()),
        Err(why) if why.contains("unknown field `") => Err(format!(
            "it writes a field that it doesn't read ({why}); remove `tag` from a struct, and use `skip` in place of `skip_deserializing`"
        )),
        Err(why) => Err(format!("it wouldn't read back ({why})")),
    }
}

/// The digest of the value that `parts` reads as.
#[cold]
pub fn digest_of_tagged<T: Saveable>(mut parts: &[u8], drops_fields: bool) -> Result<u64, String> {
    let guard = Guard::new(parts.len());
    let guard = if drops_fields { guard.noting_input(true) } else { guard };
    // The value may have just been read with other handles and timer ids, which it must now keep.
    let read = || keeping_timer_ids(|| take_tagged::<T>(&mut parts, &guard));
    naming_entities(None, read).map(|(_, digest)| digest)
}

/// Reads a value from the start of `bytes`, and gives it with its digest.
#[cold]
pub fn take_tagged<T: Saveable>(bytes: &mut &[u8], guard: &Guard<'_>) -> Result<(T, u64), String> {
    let from = TaggedReader::new(bytes, true).map_err(|error| error.to_string())?;
    // Erased, this shares its code with the readers of text.
    let from: &mut dyn erased_serde::Deserializer<'_> =
        &mut <dyn erased_serde::Deserializer<'_>>::erase(from);
    let value = read(from, guard).map_err(|error| guard.explain(error.to_string()))?;
    digest_of(&value).map(|digest| (value, digest)).map_err(|flaw| flaw.to_string())
}
