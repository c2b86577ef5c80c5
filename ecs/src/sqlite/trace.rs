//! Finding out what a type asks for when it is deserialized, by making up a value for the type.
//! `serde-reflection` doesn't fit: it gives up at an untagged enum, at a field that refuses a
//! made-up value, and at two instances of one generic struct, and it takes an alias for the next
//! field.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::value::Error;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::cell::CellType;

/// What a type asked for, within any newtypes and `Option`s.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Request {
    /// The type asked for nothing, or for whatever the input has.
    #[default]
    Unknown,
    Unit,
    Cell(CellType),
    TupleStruct(usize),
    /// A struct, with the names of its fields and their aliases.
    Struct(&'static [&'static str]),
}

#[derive(Default)]
pub struct Trace {
    pub request: Request,
    pub is_optional: bool,
    /// The traces of the type's fields or items, up to the first that failed.
    pub parts: Vec<Trace>,
    is_double: bool,
    /// For an enum, how many variants it has, and the variant that the tracer chose.
    variants: usize,
    variant: usize,
}

impl Trace {
    /// Adds to `found` the path of each `f64` in the traced type, whose own path is `path`. A step
    /// of a path is the number of a field or of a variant.
    pub fn find_doubles(&self, path: &str, found: &mut BTreeSet<String>) {
        found.extend(self.is_double.then(|| path.into()));
        for (step, part) in (self.variant..).zip(&self.parts) {
            part.find_doubles(&format!("{path}.{step}"), found);
        }
    }

    /// How many values of [`TraceOptions::choice`] it takes to reach each variant of the enums in
    /// this trace.
    pub fn choices(&self) -> usize {
        let within = self.parts.iter().map(Self::choices).max().unwrap_or(1);
        within.saturating_mul(self.variants.max(1))
    }
}

#[derive(Clone, Copy, Default)]
pub struct TraceOptions {
    pub is_readable: bool,
    /// From this depth on an `Option` is `None`, which ends a recursive type.
    pub none_from: usize,
    /// Gives a struct only this field, so that an earlier field that refuses a made-up value can't
    /// hide it. The field is given twice, since serde's error for a duplicate has the field's own
    /// name in place of an alias.
    pub only: Option<&'static str>,
    /// Gives a sequence or a map one item, at the depths where an `Option` is `Some`.
    pub has_items: bool,
    /// Chooses the variants. An enum divides this number by its count of variants, takes the
    /// remainder as its variant, and leaves the quotient to its fields.
    pub choice: usize,
}

pub struct Tracer<'a> {
    trace: &'a mut Trace,
    options: TraceOptions,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(trace: &'a mut Trace, options: TraceOptions) -> Self {
        Self { trace, options, depth: 0 }
    }

    fn part(&mut self) -> Tracer<'_> {
        Tracer { trace: self.trace, ..*self }.into_part()
    }

    fn into_part(self) -> Self {
        self.trace.parts.push(Trace::default());
        let trace = self.trace.parts.last_mut().expect("it was just pushed");
        Tracer {
            trace,
            options: TraceOptions { only: None, ..self.options },
            depth: self.depth + 1,
        }
    }

    fn noting(self, request: Request) -> Self {
        self.trace.request = request;
        self
    }

    fn items(self) -> TracedItems<'a> {
        let left = usize::from(self.options.has_items && self.depth < self.options.none_from);
        TracedItems { of: self.noting(JSON), left }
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

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    cells! {
        Boolean: deserialize_bool => visit_bool(true);
        Integer: deserialize_i8 => visit_i8(1), deserialize_u8 => visit_u8(1),
            deserialize_i16 => visit_i16(1), deserialize_u16 => visit_u16(1),
            deserialize_i32 => visit_i32(1), deserialize_u32 => visit_u32(1),
            deserialize_i64 => visit_i64(1), deserialize_u64 => visit_u64(1),
            deserialize_i128 => visit_i128(1), deserialize_u128 => visit_u128(1);
        Real: deserialize_f32 => visit_f32(1.0);
        Text: deserialize_char => visit_char('a'), deserialize_str => visit_str("a"),
            deserialize_string => visit_str("a");
        Json: deserialize_bytes => visit_bytes(&[]), deserialize_byte_buf => visit_bytes(&[]);
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(1)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.trace.is_double = true;
        self.trace.request = Request::Cell(CellType::Real);
        visitor.visit_f64(1.0)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items())
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.items())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.trace.is_optional = true;
        if self.depth >= self.options.none_from {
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
        visitor.visit_seq(TracedItems { of: self.noting(JSON), left })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(TracedItems { of: self.noting(Request::TupleStruct(left)), left })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let of = self.noting(Request::Struct(fields));
        match of.options.only {
            Some(_) => visitor.visit_map(TracedItems { of, left: 2 }),
            None => visitor.visit_seq(TracedItems { of, left: fields.len() }),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (mut tracer, count) = (self.noting(JSON), variants.len().max(1));
        (tracer.trace.variants, tracer.trace.variant) = (count, tracer.options.choice % count);
        tracer.options.choice /= count;
        visitor.visit_enum(tracer)
    }

    fn is_human_readable(&self) -> bool {
        self.options.is_readable
    }
}

struct TracedItems<'a> {
    of: Tracer<'a>,
    left: usize,
}

impl<'de> SeqAccess<'de> for TracedItems<'_> {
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

impl<'de> MapAccess<'de> for TracedItems<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        match self.of.options.only {
            Some(name) => seed.deserialize(name.into_deserializer()).map(Some),
            None => seed.deserialize(self.of.part()).map(Some),
        }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.of.part())
    }
}

impl<'de> EnumAccess<'de> for Tracer<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        let variant = seed.deserialize((self.trace.variant as u64).into_deserializer())?;
        Ok((variant, self.into_part()))
    }
}

impl<'de> VariantAccess<'de> for Tracer<'_> {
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
