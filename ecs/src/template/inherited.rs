//! A parent's value, taken apart into the fields that a child can override.
//!
//! The fields are kept in postcard, so their values stay exact whichever format the child is in.

use alloc::boxed::Box;
use alloc::vec::Vec;

use postcard::Error;
use serde::ser::{Impossible, SerializeStruct};
use serde::{Serialize, Serializer};

use crate::encoding::StaticStr;

pub enum Inherited {
    /// A value that a child can only replace as a whole.
    Opaque,
    /// A newtype or a `Some`.
    Wrapped(Box<Self>),
    Struct(Vec<InheritedField>),
}

pub struct InheritedField {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub parts: Inherited,
}

impl Inherited {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        value.serialize(FieldSplitter(Vec::new())).unwrap_or(Self::Opaque)
    }
}

/// A serializer that collects a struct's fields. It fails for a value that is
/// [`Inherited::Opaque`].
struct FieldSplitter(Vec<InheritedField>);

macro_rules! opaque {
    ($($method:ident($($type:ty),*) -> $output:ty;)*) => {$(
        fn $method(self, $(_: $type),*) -> Result<$output, Error> {
            Err(Error::WontImplement)
        }
    )*};
    ($($method:ident($($type:ty),*))*) => {
        opaque! { $($method($($type),*) -> Inherited;)* }
    };
}

type NoCompound = Impossible<Inherited, Error>;

impl Serializer for FieldSplitter {
    type Ok = Inherited;
    type Error = Error;
    type SerializeSeq = NoCompound;
    type SerializeTuple = NoCompound;
    type SerializeTupleStruct = NoCompound;
    type SerializeTupleVariant = NoCompound;
    type SerializeMap = NoCompound;
    type SerializeStruct = Self;
    type SerializeStructVariant = NoCompound;

    opaque! {
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_str(&str) serialize_bytes(&[u8]) serialize_none() serialize_unit()
        serialize_unit_struct(StaticStr) serialize_unit_variant(StaticStr, u32, StaticStr)
    }

    opaque! {
        serialize_seq(Option<usize>) -> NoCompound;
        serialize_map(Option<usize>) -> NoCompound;
        serialize_tuple(usize) -> NoCompound;
        serialize_tuple_struct(StaticStr, usize) -> NoCompound;
        serialize_tuple_variant(StaticStr, u32, StaticStr, usize) -> NoCompound;
        serialize_struct_variant(StaticStr, u32, StaticStr, usize) -> NoCompound;
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: StaticStr,
        _: u32,
        _: StaticStr,
        _: &T,
    ) -> Result<Inherited, Error> {
        Ok(Inherited::Opaque)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Inherited, Error> {
        Ok(Inherited::Wrapped(Box::new(Inherited::of(inner))))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: StaticStr,
        inner: &T,
    ) -> Result<Inherited, Error> {
        self.serialize_some(inner)
    }

    fn serialize_struct(self, _: StaticStr, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl SerializeStruct for FieldSplitter {
    type Ok = Inherited;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: StaticStr,
        value: &T,
    ) -> Result<(), Error> {
        let bytes = postcard::to_stdvec(value)?;
        self.0.push(InheritedField { name, bytes, parts: Inherited::of(value) });
        Ok(())
    }

    fn end(self) -> Result<Inherited, Error> {
        Ok(Inherited::Struct(self.0))
    }
}
