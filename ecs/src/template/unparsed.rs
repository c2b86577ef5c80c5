//! Values that are left as slices of a template file until their types are known, and reading the
//! structure around them.

use core::fmt;

use serde::de::{DeserializeSeed, Visitor};
use serde::{Deserialize, Deserializer};

use crate::encoding::{Guard, read_seed};

/// A value that is left as text until the value's type is known.
pub trait Unparsed<'a>: Deserialize<'a> {
    /// The value's slice of the file.
    fn text(&self) -> &'a str;
}

impl<'a> Unparsed<'a> for &'a serde_json::value::RawValue {
    fn text(&self) -> &'a str {
        self.get()
    }
}

/// Stands in for RON's `RawValue`, which parses the value's text again with too low a limit on
/// depth.
pub struct UnparsedRon<'a>(&'a str);

impl<'a> Unparsed<'a> for UnparsedRon<'a> {
    fn text(&self) -> &'a str {
        // A new deserializer has skipped any leading space and comments.
        let length = ron::Deserializer::from_str(self.0).map_or(0, |from| from.remainder().len());
        &self.0[self.0.len() - length..]
    }
}

impl<'a> Deserialize<'a> for UnparsedRon<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct("$ron::private::RawValue", Self(""))
    }
}

impl<'a> Visitor<'a> for UnparsedRon<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Self, E> {
        Ok(Self(text))
    }
}

/// A seed that reads under a [`Guard`], which refuses an unknown field with the nearest name.
pub struct GuardedSeed<S>(pub S);

impl<'a, S: DeserializeSeed<'a>> DeserializeSeed<'a> for GuardedSeed<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<S::Value, D::Error> {
        read_seed(self.0, from, &Guard::new(u32::MAX as usize))
    }
}
