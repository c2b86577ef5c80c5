//! Reading the name of a field or a variant.

use alloc::format;
use alloc::string::String;
use core::fmt;

use serde::de::value::{BorrowedStrDeserializer, BytesDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error, IntoDeserializer, Visitor};

use super::suggest::nearest;

/// The name of a type, a field or a variant, as serde passes it.
pub type StaticStr = &'static str;

/// The names that a type has declared for its fields or variants, aliases included.
pub type DeclaredNames = &'static [&'static str];

/// A seed for an identifier, which also gives the identifier's position among the declared names.
pub struct NameSeed<S> {
    seed: S,
    names: DeclaredNames,
    refuses_unknown: bool,
}

impl<S> NameSeed<S> {
    #[inline(always)]
    pub fn field(seed: S, names: DeclaredNames, refuses_unknown: bool) -> Self {
        Self { seed, names, refuses_unknown }
    }

    /// An unknown variant is left for the enum to judge, since the enum may have `#[serde(other)]`.
    #[inline(always)]
    pub fn variant(seed: S, names: DeclaredNames) -> Self {
        Self { seed, names, refuses_unknown: false }
    }

    #[inline]
    fn find<E: Error>(&self, text: &str) -> Result<Option<usize>, E> {
        match self.names.iter().position(|&name| name == text) {
            None if self.refuses_unknown => Err(unknown_field(text, self.names)),
            position => Ok(position),
        }
    }
}

#[cold]
fn unknown_field<E: Error>(text: &str, fields: DeclaredNames) -> E {
    let text = shown_name(text);
    let advice = match nearest(&text, fields.iter().copied()) {
        Some(field) => format!("did you mean `{field}`?"),
        None if fields.is_empty() => "there are no fields".into(),
        None => format!("the fields are `{}`", fields.join("`, `")),
    };
    E::custom(format_args!("unknown field `{text}`; {advice}"))
}

/// A name from the input, fit for a message. A hostile name would make a search for the nearest
/// name slow, and the message huge.
pub fn shown_name(text: &str) -> String {
    text[..text.floor_char_boundary(100)].replace(char::is_control, "\u{fffd}")
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for NameSeed<S> {
    type Value = (S::Value, Option<usize>);

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for NameSeed<S> {
    type Value = (S::Value, Option<usize>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or variant")
    }

    #[inline(always)]
    fn visit_u64<E: Error>(self, index: u64) -> Result<Self::Value, E> {
        let position = usize::try_from(index).ok().filter(|&index| index < self.names.len());
        Ok((self.seed.deserialize(index.into_deserializer())?, position))
    }

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let position = self.find(text)?;
        Ok((self.seed.deserialize(text.into_deserializer())?, position))
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        let position = self.find(text)?;
        Ok((self.seed.deserialize(BorrowedStrDeserializer::new(text))?, position))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok((self.seed.deserialize(BytesDeserializer::new(bytes))?, None))
    }
}
