//! A value of unknown type, on its way from JSON or RON to serde's buffer.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::io::Write;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, Expected, MapAccess, SeqAccess, Visitor};

use super::error::EncodeErrorKind;
use super::limits::MAX_DEPTH;
use super::numbers::PRIVATE_NUMBER_KEY;
use super::tagged::{TaggedReader, Token, ValuePart};

/// A value in the tagged encoding.
pub struct AnyValue(Vec<u8>);

impl AnyValue {
    /// Whether a visitor is that of serde's buffer.
    pub fn is_wanted_by(visitor: &dyn Expected) -> bool {
        // Most visitors are those of numbers, so their text goes in a buffer on the stack.
        let (mut text, wanted) = ([0; 9], b"any value");
        write!(&mut text[..], "{visitor}").is_ok() && text == *wanted
    }

    pub fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        /// An untagged enum is read through serde's buffer, and RON sees that it is.
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "the value is nested too deeply")]
        enum ThroughBuffer {
            Any(AnyValue),
        }

        ThroughBuffer::deserialize(from).map(|ThroughBuffer::Any(value)| value)
    }

    pub fn give<'de, V: Visitor<'de>, E: Error>(self, visitor: V) -> Result<V::Value, E> {
        let parts = &mut &*self.0;
        TaggedReader::new(parts, true).and_then(|it| it.deserialize_any(visitor)).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for AnyValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut bytes = Vec::new();
        PartSeed { bytes: &mut bytes, depth: 0 }.deserialize(from).map(|()| Self(bytes))
    }
}

/// Appends whatever it is given, as parts from this depth on.
struct PartSeed<'a> {
    bytes: &'a mut Vec<u8>,
    depth: u8,
}

impl PartSeed<'_> {
    fn append<E: Error>(&mut self, token: Token<'_>) -> Result<(), E> {
        if usize::from(self.depth) > MAX_DEPTH {
            return Err(E::custom(EncodeErrorKind::TooDeep));
        }
        ValuePart { depth: self.depth, name: None, token }.append_to(self.bytes);
        Ok(())
    }

    fn deeper(&mut self) -> PartSeed<'_> {
        PartSeed { bytes: self.bytes, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for PartSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $type:ty)?) => $token:expr,)*) => {$(
        fn $method<E: Error>(mut self $(, $value: $type)?) -> Result<(), E> {
            self.append($token)
        }
    )*};
}

impl<'de> Visitor<'de> for PartSeed<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    leaves! {
        visit_bool(v: bool) => Token::Bool(v), visit_char(v: char) => Token::Char(v),
        visit_i64(v: i64) => Token::I64(v), visit_u64(v: u64) => Token::U64(v),
        visit_f64(v: f64) => Token::F64(v), visit_str(v: &str) => Token::Text(v),
        visit_bytes(v: &[u8]) => Token::Bytes(v),
        visit_none() => Token::None, visit_unit() => Token::Unit,
    }

    fn visit_some<D: Deserializer<'de>>(mut self, from: D) -> Result<(), D::Error> {
        self.append(Token::Some)?;
        self.deeper().deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.append(Token::Sequence)?;
        while items.next_element_seed(self.deeper())?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let start = self.bytes.len();
        self.append(Token::Map)?;
        let first_key = self.bytes.len();
        let mut has_key = entries.next_key_seed(self.deeper())?.is_some();
        let key = ValuePart::all(&self.bytes[first_key..]).next();
        if matches!(key, Some(ValuePart { token: Token::Text(PRIVATE_NUMBER_KEY), .. })) {
            self.bytes.truncate(start);
            let number = entries.next_value::<String>()?.parse();
            return self.append(Token::F64(number.map_err(Error::custom)?));
        }
        while has_key {
            entries.next_value_seed(self.deeper())?;
            has_key = entries.next_key_seed(self.deeper())?.is_some();
        }
        Ok(())
    }
}
