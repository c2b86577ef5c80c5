//! Finding out what a type asks for when it is deserialized, by making a value up for it.

use alloc::vec::Vec;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::cell::CellType;

/// What a type asked for, within any newtypes and `Option`s.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Request {
    /// Nothing, or whatever the input has.
    #[default]
    Unknown,
    Unit,
    Cell(CellType),
    TupleStruct(usize),
    /// The names include aliases.
    Struct(&'static [&'static str]),
}

#[derive(Default)]
pub struct Trace {
    pub request: Request,
    pub is_optional: bool,
    /// Those of its fields, as far as it got.
    pub parts: Vec<Trace>,
}

#[derive(Clone, Copy)]
pub struct Manner {
    pub is_readable: bool,
    /// From this depth on an `Option` is `None`, which ends a recursive type.
    pub none_from: usize,
    /// Gives a struct just this field, so that a fussy one before it can't hide it. It is given
    /// twice, since the complaint about that has the field's own name in place of an alias.
    pub only: Option<&'static str>,
}

pub struct Probe<'a> {
    trace: &'a mut Trace,
    manner: Manner,
    depth: usize,
}

impl<'a> Probe<'a> {
    pub fn new(trace: &'a mut Trace, manner: Manner) -> Self {
        Self { trace, manner, depth: 0 }
    }

    fn part(&mut self) -> Probe<'_> {
        self.trace.parts.push(Trace::default());
        let trace = self.trace.parts.last_mut().expect("it was just pushed");
        Probe { trace, manner: Manner { only: None, ..self.manner }, depth: self.depth + 1 }
    }

    fn noting(self, request: Request) -> Self {
        self.trace.request = request;
        self
    }
}

const JSON: Request = Request::Cell(CellType::Json);

macro_rules! cells {
    ($($type:ident: $($method:ident => $visit:ident($value:expr)),*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.trace.request = Request::Cell(CellType::$type);
            visitor.$visit($value)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    cells! {
        Boolean: deserialize_bool => visit_bool(true);
        Integer: deserialize_i8 => visit_i8(1), deserialize_u8 => visit_u8(1),
            deserialize_i16 => visit_i16(1), deserialize_u16 => visit_u16(1),
            deserialize_i32 => visit_i32(1), deserialize_u32 => visit_u32(1),
            deserialize_i64 => visit_i64(1), deserialize_u64 => visit_u64(1),
            deserialize_i128 => visit_i128(1), deserialize_u128 => visit_u128(1);
        Real: deserialize_f32 => visit_f32(1.0), deserialize_f64 => visit_f64(1.0);
        Text: deserialize_char => visit_char('a'), deserialize_str => visit_str("a"),
            deserialize_string => visit_str("a");
        Json: deserialize_bytes => visit_bytes(&[]), deserialize_byte_buf => visit_bytes(&[]),
            deserialize_seq => visit_seq(SeqDeserializer::new(core::iter::empty::<()>())),
            deserialize_map => visit_map(MapDeserializer::new(core::iter::empty::<((), ())>()));
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(1)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.trace.is_optional = true;
        if self.depth >= self.manner.none_from {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.trace.request = Request::Unit;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(Parts { of: self.noting(JSON), left })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(Parts { of: self.noting(Request::TupleStruct(left)), left })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let of = self.noting(Request::Struct(fields));
        match of.manner.only {
            Some(_) => visitor.visit_map(Parts { of, left: 2 }),
            None => visitor.visit_seq(Parts { of, left: fields.len() }),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.noting(JSON).part())
    }

    fn is_human_readable(&self) -> bool {
        self.manner.is_readable
    }
}

struct Parts<'a> {
    of: Probe<'a>,
    left: usize,
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(self.of.part()).map(Some)
    }
}

impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let name = self.of.manner.only.filter(|_| self.left != 0);
        self.left = self.left.saturating_sub(1);
        name.map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.of.part())
    }
}

/// It picks the first variant.
impl<'de> EnumAccess<'de> for Probe<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize(0_u64.into_deserializer())?, self))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
