//! What JSON and RON need in order to read all that serde writes. The adapter here lies between the
//! format and `erased_serde`, which hides each from the other.
//!
//! - JSON's keys are strings, so a compound key is stored as a string that holds the key's JSON.
//! - RON gives the name of a variant only to serde's own buffer, which RON knows by its type.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::any_value::AnyValue;
use super::names::{DeclaredNames, StaticStr};

/// The formats that get special treatment.
#[derive(Clone, Copy, PartialEq)]
pub enum TextFormat {
    Json,
    Ron,
    Other,
}

impl TextFormat {
    /// The format of a serializer or a deserializer with this error, which adapters keep.
    pub fn with_error<E>() -> Self {
        match type_name::<E>() {
            name if name == type_name::<serde_json::Error>() => Self::Json,
            name if name == type_name::<ron::Error>() => Self::Ron,
            _ => Self::Other,
        }
    }
}

/// Adapts a deserializer, for use behind `erased_serde`.
pub fn adapted<'de, D: Deserializer<'de>>(from: D) -> impl Deserializer<'de, Error = D::Error> {
    Adapted::value(from)
}

/// A deserializer, or one of the things that lead from it to the deserializer of a part.
struct Adapted<T> {
    inner: T,
    /// Whether only newtypes and `Option`s lie between this value and the key of a map.
    is_key: bool,
}

impl<T> Adapted<T> {
    fn value(inner: T) -> Self {
        Self { inner, is_key: false }
    }

    fn is_json_key<E>(&self) -> bool {
        self.is_key && TextFormat::with_error::<E>() == TextFormat::Json
    }
}

type KeyParser<'a> = serde_json::Deserializer<serde_json::de::IoRead<&'a [u8]>>;

fn parse_key<T, E: Error>(
    key: &str,
    read: impl FnOnce(Adapted<&mut KeyParser<'_>>) -> serde_json::Result<T>,
) -> Result<T, E> {
    let mut from = serde_json::Deserializer::from_reader(key.as_bytes());
    let value = read(Adapted::value(&mut from));
    value.and_then(|value| from.end().map(|()| value)).map_err(|error| {
        // The position is within the key, and would pass for one in the file.
        let why = alloc::format!("{error}");
        let why = why.rsplit_once(" at line ").map_or(&*why, |(why, _)| why);
        E::custom(format_args!("this key must be a string that holds the key's own JSON: {why}"))
    })
}

macro_rules! leaf_requests {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method(visitor)
        }
    )*};
}

macro_rules! compound_requests {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            if self.is_json_key::<D::Error>() {
                let key: String = serde::Deserialize::deserialize(self.inner)?;
                return parse_key(&key, |from| from.$method($($argument,)* visitor));
            }
            self.inner.$method($($argument,)* Adapted::value(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Adapted<D> {
    type Error = D::Error;

    leaf_requests! {
        deserialize_bool deserialize_char deserialize_str deserialize_string deserialize_unit
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64 deserialize_ignored_any
        deserialize_bytes deserialize_byte_buf
    }

    compound_requests! {
        deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: StaticStr, length: usize)
        deserialize_struct(name: StaticStr, fields: DeclaredNames)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.is_json_key::<D::Error>() {
            let key: String = serde::Deserialize::deserialize(self.inner)?;
            if key.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(&key).is_ok() {
                return parse_key(&key, |from| from.deserialize_any(visitor));
            }
            return visitor.visit_string(key);
        }
        if TextFormat::with_error::<D::Error>() != TextFormat::Other
            && AnyValue::is_wanted_by(&visitor)
        {
            return AnyValue::read(self.inner)?.give(visitor);
        }
        let visitor = Adapted { inner: visitor, is_key: self.is_key };
        self.inner.deserialize_any(visitor)
    }

    /// An identifier that is a value is the tag of an enum, which RON has as a string.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if !self.is_key && TextFormat::with_error::<D::Error>() == TextFormat::Ron {
            return AnyValue::read(self.inner)?.give(visitor);
        }
        self.inner.deserialize_identifier(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        let visitor = Adapted { inner: visitor, is_key: self.is_key };
        self.inner.deserialize_option(visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: StaticStr,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_unit_struct(name, visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: StaticStr,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let visitor = Adapted { inner: visitor, is_key: self.is_key };
        self.inner.deserialize_newtype_struct(name, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: StaticStr,
        variants: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if !self.is_json_key::<D::Error>() {
            return self.inner.deserialize_enum(name, variants, Adapted::value(visitor));
        }
        let key: String = serde::Deserialize::deserialize(self.inner)?;
        if key.starts_with('{') && !variants.contains(&&*key) {
            parse_key(&key, |from| from.deserialize_enum(name, variants, visitor))
        } else {
            visitor.visit_enum(key.into_deserializer())
        }
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! leaf_visits {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

macro_rules! compound_visits {
    ($($method:ident($access:ident) => $keeps_key:literal,)*) => {$(
        fn $method<A: $access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.inner.$method(Adapted { inner: access, is_key: self.is_key && $keeps_key })
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Adapted<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    leaf_visits! {
        visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_str(v: &str) visit_borrowed_str(v: &'de str) visit_string(v: String)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
        visit_none() visit_unit()
    }

    compound_visits! {
        visit_some(Deserializer) => true, visit_newtype_struct(Deserializer) => true,
        visit_seq(SeqAccess) => false, visit_map(MapAccess) => false, visit_enum(EnumAccess) => false,
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Adapted<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Adapted { inner: from, is_key: self.is_key })
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Adapted<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Adapted::value(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Adapted<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(Adapted { inner: seed, is_key: true })
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(Adapted::value(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Adapted<A> {
    type Error = A::Error;
    type Variant = Adapted<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (variant, inner) = self.inner.variant_seed(seed)?;
        Ok((variant, Adapted::value(inner)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Adapted<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(Adapted::value(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(length, Adapted::value(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, Adapted::value(visitor))
    }
}
