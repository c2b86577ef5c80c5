//! Reading a value from its parts. Fields and variants are matched by name, and each part must be of
//! the kind that its type asks for.

use alloc::string::ToString;

use serde::de::value::Error;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::{Kind, Token, ValuePart};
use crate::encoding::entity::MARKER;
use crate::encoding::names::{DeclaredNames, StaticStr};

/// Reads one value, at some depth, from the start of a list of parts. It leaves the limits on
/// nesting to a [`Guard`](crate::encoding::Guard).
pub struct TaggedReader<'r, 'a> {
    rest: &'r mut &'a [u8],
    part: ValuePart<'a>,
    is_readable: bool,
}

impl<'r, 'a> TaggedReader<'r, 'a> {
    /// A reader for the value at the start of `bytes`, which it advances past that value.
    pub fn new(bytes: &'r mut &'a [u8], is_readable: bool) -> Result<Self, Error> {
        let part = take_part(bytes, 0).ok_or_else(damaged)?;
        Ok(Self { rest: bytes, part, is_readable })
    }

    /// The next part that this part holds.
    fn next(&mut self) -> Option<TaggedReader<'_, 'a>> {
        let part = take_part(self.rest, self.part.depth.checked_add(1)?)?;
        Some(TaggedReader { rest: self.rest, part, is_readable: self.is_readable })
    }

    /// The one part that a `Some` or a variant holds.
    fn into_content(mut self) -> Result<Self, Error> {
        let part = self.next().ok_or_else(damaged)?.part;
        Ok(Self { part, ..self })
    }

    /// A reader for the name of a field or a variant.
    fn name<'b>(&'b mut self, name: &'a str) -> TaggedReader<'b, 'a> {
        let part = ValuePart { token: Token::Text(name), ..self.part };
        TaggedReader { rest: self.rest, part, is_readable: self.is_readable }
    }

    fn expect(self, kind: Kind) -> Result<Self, Error> {
        match self.part.token.kind() {
            saved if saved == kind => Ok(self),
            saved => Err(Error::custom(format_args!(
                "it was saved as `{}`, and is now `{}`",
                saved.name(),
                kind.name()
            ))),
        }
    }

    /// Fails if the type has left some of the parts that this part holds.
    fn finish<T>(mut self, value: T) -> Result<T, Error> {
        match self.next() {
            None => Ok(value),
            Some(_) => Err(Error::custom("it was saved with more items than it has now")),
        }
    }

    fn entries<'de, V: Visitor<'de>>(
        self,
        variant: Option<&'a str>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut entries = Entries { of: self, variant, value: None };
        let value = visitor.visit_map(&mut entries)?;
        entries.of.finish(value)
    }
}

fn take_part<'a>(bytes: &mut &'a [u8], depth: u8) -> Option<ValuePart<'a>> {
    bytes.first().filter(|&&first| first == depth)?;
    let (part, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(part)
}

fn damaged() -> Error {
    Error::custom("its parts are damaged")
}

macro_rules! requests {
    ($($method:ident($($argument:ty),*) => $kind:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Error> {
            self.expect(Kind::$kind)?.deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for TaggedReader<'_, '_> {
    type Error = Error;

    requests! {
        deserialize_bool() => Bool, deserialize_char() => Char,
        deserialize_i8() => I8, deserialize_i16() => I16, deserialize_i32() => I32,
        deserialize_i64() => I64, deserialize_i128() => I128,
        deserialize_u8() => U8, deserialize_u16() => U16, deserialize_u32() => U32,
        deserialize_u64() => U64, deserialize_u128() => U128,
        deserialize_f32() => F32, deserialize_f64() => F64,
        deserialize_str() => Text, deserialize_string() => Text,
        deserialize_bytes() => Bytes, deserialize_byte_buf() => Bytes,
        deserialize_unit() => Unit, deserialize_unit_struct(StaticStr) => Unit,
        deserialize_option() => Option, deserialize_seq() => Sequence,
        deserialize_tuple(usize) => Tuple, deserialize_tuple_struct(StaticStr, usize) => Tuple,
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    /// Variants and handles are given as JSON has them, which is how serde's buffer takes them.
    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        match self.part.token {
            Token::Bool(value) => visitor.visit_bool(value),
            Token::I8(value) => visitor.visit_i8(value),
            Token::I16(value) => visitor.visit_i16(value),
            Token::I32(value) => visitor.visit_i32(value),
            Token::I64(value) => visitor.visit_i64(value),
            Token::I128(value) => visitor.visit_i128(value),
            Token::U8(value) => visitor.visit_u8(value),
            Token::U16(value) => visitor.visit_u16(value),
            Token::U32(value) => visitor.visit_u32(value),
            Token::U64(value) => visitor.visit_u64(value),
            Token::U128(value) => visitor.visit_u128(value),
            Token::F32(value) => visitor.visit_f32(value),
            Token::F64(value) => visitor.visit_f64(value),
            Token::Char(value) => visitor.visit_char(value),
            Token::Text(text) => visitor.visit_str(text),
            Token::Bytes(bytes) => visitor.visit_bytes(bytes),
            Token::Entity(entity) => visitor.visit_string(entity.to_string()),
            Token::Unit | Token::Skipped => visitor.visit_unit(),
            Token::None => visitor.visit_none(),
            Token::Some => visitor.visit_some(self.into_content()?),
            Token::Sequence | Token::Tuple => {
                let value = visitor.visit_seq(&mut self)?;
                self.finish(value)
            }
            Token::Struct | Token::Map => self.entries(None, visitor),
            Token::Variant(_, name) => {
                let before = *self.rest;
                if self.next().is_some_and(|content| matches!(content.part.token, Token::Unit)) {
                    return visitor.visit_str(name);
                }
                *self.rest = before;
                self.entries(Some(name), visitor)
            }
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: StaticStr,
        _: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.part {
            // A marker has gained fields.
            ValuePart { depth: 0, token: Token::Unit, .. } => self.entries(None, visitor),
            _ => self.expect(Kind::Struct)?.deserialize_any(visitor),
        }
    }

    /// A struct with a `flatten` field asks for a map.
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.part.token {
            Token::Struct => self.deserialize_any(visitor),
            _ => self.expect(Kind::Map)?.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: StaticStr,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.part.token {
            _ if name != MARKER => visitor.visit_newtype_struct(self),
            Token::Entity(entity) => visitor.visit_u64(entity.to_bits()),
            _ => self.expect(Kind::Entity)?.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: StaticStr,
        _: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.expect(Kind::Variant)?)
    }

    fn is_human_readable(&self) -> bool {
        self.is_readable
    }
}

impl<'de> SeqAccess<'de> for TaggedReader<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next().map(|item| seed.deserialize(item)).transpose()
    }
}

/// The entries of a struct or a map, or a variant as a map of one entry.
struct Entries<'r, 'a> {
    of: TaggedReader<'r, 'a>,
    variant: Option<&'a str>,
    /// The field whose name has been read.
    value: Option<ValuePart<'a>>,
}

impl<'de> MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some(mut next) = self.of.next() else { return Ok(None) };
        match self.variant.take().or(next.part.name) {
            Some(name) => {
                self.value = Some(next.part);
                seed.deserialize(next.name(name)).map(Some)
            }
            None => seed.deserialize(next).map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let part = self.value.take().or_else(|| Some(self.of.next()?.part)).ok_or_else(damaged)?;
        seed.deserialize(TaggedReader { rest: self.of.rest, part, ..self.of })
    }
}

impl<'de> EnumAccess<'de> for TaggedReader<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self), Error> {
        let Token::Variant(_, name) = self.part.token else { return Err(damaged()) };
        Ok((seed.deserialize(self.name(name))?, self.into_content()?))
    }
}

impl<'de> VariantAccess<'de> for TaggedReader<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.expect(Kind::Unit).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}
