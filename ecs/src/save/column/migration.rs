//! Reading a value as the type of an older version.

use alloc::string::String;

use super::tagged::digest_of_tagged;
use super::{Decoder, Saveable};
use crate::encoding::{Guard, digest_of, read};
use crate::meta::{Erased, Migration, Saving};

/// Reads one value from any format, and gives it with the digest of what was written.
type Parse<T> = fn(
    &mut dyn erased_serde::Deserializer<'_>,
    &Guard<'_>,
    Inspect<'_>,
) -> erased_serde::Result<(T, u64)>;

/// Receives a value whose type is erased.
pub type Inspect<'a> = &'a mut dyn FnMut(&dyn erased_serde::Serialize);

impl Erased {
    #[inline(always)]
    pub(in crate::save) fn downcast<T: 'static>(self) -> &'static T {
        self.0.downcast_ref().expect("a derive gives `save` the type that it asks for")
    }
}

/// What a [`Migration`] holds.
pub struct OlderVersion<T> {
    pub(super) decode: fn(&mut Decoder<'_>) -> Result<T, String>,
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
    inspect: Inspect<'_>,
) -> erased_serde::Result<(T, u64)> {
    let value: Old = read(from, guard)?;
    let digest = digest_of(&value).map_err(serde::de::Error::custom)?;
    let reread = |parts: &[u8]| digest_of_tagged::<Old>(parts, true).map(|found| found == digest);
    guard.compare_input(&value, &reread).map_err(serde::de::Error::custom)?;
    inspect(&value);
    Ok((value.into(), digest))
}

impl<T: Saveable> Saving<T> {
    /// `None` for the current version.
    #[inline(always)]
    pub(super) fn migration(&self, version: u32) -> Option<&'static OlderVersion<T>> {
        let age = self.version.checked_sub(version)?.checked_sub(1)?;
        Some(self.older.iter().rev().nth(age as usize)?.0.downcast())
    }

    pub(in crate::save) fn parser(&self, version: u32) -> Parse<T> {
        self.migration(version).map_or(parse_as::<T, T>, |migration| migration.parse)
    }
}
