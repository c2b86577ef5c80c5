//! Finding the handles in a value.

use postcard::Error;
use serde::{Serialize, Serializer, ser};

use super::entity::{MARKER, handle_in};
use super::names::StaticStr;
use crate::Entity;

/// Calls `found` with each [`Entity`] that the value serializes, at any depth. If the value's
/// `Serialize` fails, the search ends there, and the caller meets the error on encoding the value.
pub fn for_each_handle(value: &impl Serialize, found: impl FnMut(Entity)) {
    let _ = value.serialize(&mut HandleFinder(found));
}

struct HandleFinder<F>(F);

macro_rules! leaves {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

macro_rules! branches {
    ($($kind:ident $method:ident($($argument:ty),*))*) => {$(
        type $kind = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

impl<F: FnMut(Entity)> Serializer for &mut HandleFinder<F> {
    type Ok = ();
    type Error = Error;

    leaves! {
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(StaticStr)
        serialize_unit_variant(StaticStr, u32, StaticStr)
    }

    branches! {
        SerializeSeq serialize_seq(Option<usize>)
        SerializeTuple serialize_tuple(usize)
        SerializeTupleStruct serialize_tuple_struct(StaticStr, usize)
        SerializeTupleVariant serialize_tuple_variant(StaticStr, u32, StaticStr, usize)
        SerializeMap serialize_map(Option<usize>)
        SerializeStruct serialize_struct(StaticStr, usize)
        SerializeStructVariant serialize_struct_variant(StaticStr, u32, StaticStr, usize)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: StaticStr,
        value: &T,
    ) -> Result<(), Error> {
        if name != MARKER {
            return value.serialize(self);
        }
        handle_in(value).map(&mut self.0)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: StaticStr,
        _: u32,
        _: StaticStr,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! contents {
    ($($kind:ident { $($method:ident($($key:ty)?))* })*) => {$(
        impl<F: FnMut(Entity)> ser::$kind for &mut HandleFinder<F> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $(_: $key,)?
                value: &T,
            ) -> Result<(), Error> {
                value.serialize(&mut **self)
            })*

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

contents! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(StaticStr) }
    SerializeStructVariant { serialize_field(StaticStr) }
}
