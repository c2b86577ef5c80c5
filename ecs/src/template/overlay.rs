//! Reading a child's value over its parent's.
//!
//! The component's type decides what is a struct: in JSON's text, maps and enums look the same.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::inherited::{Inherited, InheritedField};

/// A deserializer, a seed or a visitor that fills in from a parent the fields that the input lacks.
pub struct Overlay<'de, T>(pub T, pub &'de Inherited);

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            self.0.$method($($argument,)* visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Overlay<'de, D> {
    type Error = D::Error;

    forward! {
        deserialize_any() deserialize_ignored_any() deserialize_identifier() deserialize_bool()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str()
        deserialize_string() deserialize_bytes() deserialize_byte_buf() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_unit_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.1 {
            Inherited::Wrapped(inner) => self.0.deserialize_option(Overlay(visitor, inner)),
            _ => self.0.deserialize_option(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        match self.1 {
            Inherited::Wrapped(inner) => {
                self.0.deserialize_newtype_struct(name, Overlay(visitor, inner))
            }
            _ => self.0.deserialize_newtype_struct(name, visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields, Overlay(visitor, self.1))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Overlay<'de, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Overlay(from, self.1))
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Overlay<'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(Overlay(from, self.1))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.0.visit_newtype_struct(Overlay(from, self.1))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.0.visit_seq(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, written: A) -> Result<V::Value, A::Error> {
        let Inherited::Struct(fields) = self.1 else { return self.0.visit_map(written) };
        let unwritten = fields.iter().rev().collect();
        self.0.visit_map(OverlaidFields { written: Some(written), unwritten, current: None })
    }
}

/// The fields that the child has written, and then the rest of the parent's.
struct OverlaidFields<'de, A> {
    /// The child's fields, or `None` once all of them have been read.
    written: Option<A>,
    unwritten: Vec<&'de InheritedField>,
    /// The parent's field with the name that was read last.
    current: Option<&'de InheritedField>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OverlaidFields<'de, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if let Some(written) = &mut self.written
            && let Some(name) = written.next_key_seed(FieldName)?
        {
            let position = self.unwritten.iter().position(|field| field.name == name);
            self.current = position.map(|position| self.unwritten.remove(position));
            return seed.deserialize(StrDeserializer::new(&name)).map(Some);
        }
        (self.written, self.current) = (None, self.unwritten.pop());
        self.current.map(|field| seed.deserialize(StrDeserializer::new(field.name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        match (&mut self.written, self.current) {
            (Some(written), Some(field)) => written.next_value_seed(Overlay(seed, &field.parts)),
            (Some(written), None) => written.next_value_seed(seed),
            (None, Some(field)) => seed
                .deserialize(&mut postcard::Deserializer::from_bytes(&field.bytes))
                .map_err(Error::custom),
            (None, None) => Err(Error::custom("a value was asked for after the last field")),
        }
    }
}

struct FieldName;

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<String, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldName {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<String, E> {
        Ok(name.into())
    }
}
