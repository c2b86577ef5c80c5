//! One value through serde.

use alloc::format;
use alloc::string::{String, ToString};

use serde::de::DeserializeSeed;
use serde::{Deserializer, Serialize, Serializer, de, ser};

use crate::encoding::{Guard, Readable, Syntax, TextFormat};
use crate::save::column::is_tagged;
use crate::save::parse::guard_for;
use crate::save::{Member, Unknown, Value};

impl<S> Serialize for Value<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        let name = self.member().name();
        let named =
            |why: &dyn core::fmt::Display| ser::Error::custom(format_args!("in `{name}`: {why}"));
        if is_tagged(self.as_bytes()) {
            self.check_text(TextFormat::with_error::<T::Error>()).map_err(|why| named(&why))?;
        }
        let written = self.lend(|value| Readable(value).serialize(to));
        written.map_err(ser::Error::custom)?.map_err(|error| named(&error))
    }
}

impl<S> Value<S> {
    /// Checks that the value would come back from text. What serde buffers is read with no type to
    /// go by, and each format loses some things that way.
    fn check_text(&self, format: TextFormat) -> Result<(), String> {
        let write = |value: &dyn erased_serde::Serialize| match format {
            TextFormat::Json => serde_json::to_string(&Readable(value)).ok(),
            TextFormat::Ron => ron::to_string(&Readable(value)).ok(),
            TextFormat::Other => None,
        };
        // A value that can't be written is reported by the caller's own serializer.
        let Ok(Some(text)) = self.lend(write) else { return Ok(()) };
        let (language, syntax, limits) = match format {
            TextFormat::Ron => ("RON", Syntax::ron("", 0), "a newtype or an empty tuple"),
            _ => ("JSON", Syntax::Json, "a key that isn't a string"),
        };
        let saved =
            self.recoded(&Guard::new(self.as_bytes().len())).map_err(|it| it.to_string())?;
        let why = match syntax.parse(&text, DigestSeed(self.member())) {
            Ok(digest) if digest == saved.1 => return Ok(()),
            Ok(_) => "it would be another value".into(),
            Err(error) => error.to_string(),
        };
        Err(format!(
            "it wouldn't read back from {language} ({why}); within `flatten`, `tag` or `untagged`, {language} can't hold {limits}, or a float that isn't finite; change the type, or save in the compact form"
        ))
    }
}

/// Reads a value, and gives its digest.
struct DigestSeed<S>(Member<S>);

impl<'de, S> DeserializeSeed<'de> for DigestSeed<S> {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<u64, D::Error> {
        let guard = guard_for(&from, Unknown::Refuse);
        let parsed = self.0.parse_with_digest(self.0.version(), from, &guard, &mut |_| {});
        parsed.map(|(_, digest)| digest).map_err(de::Error::custom)
    }
}
