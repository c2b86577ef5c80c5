//! Values as bytes for another rank, where a handle would name a stranger.

use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::{self, Display};
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer, ser};

use super::Error;
use crate::Entity;

/// Appends a value to `bytes`.
pub fn encode<T: Serialize>(value: &T, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    postcard::to_extend(value, bytes)
        .map_err(|why| Error::data(format_args!("a `{}` can't be sent: {why}", type_name::<T>())))
}

/// As [`encode`], for a user's value, which must hold no handle.
pub fn encode_portable<T: Serialize>(value: &T, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    static HANDLE: LazyLock<Option<&str>> =
        LazyLock::new(|| Entity::PLACEHOLDER.serialize(Search(None)).err()?.0);
    if let Err(Found(Some(_))) = value.serialize(Search(*HANDLE)) {
        return Err(Error::data(format_args!(
            "a `{}` holds an `Entity`, which means nothing on another rank; use a `GlobalId`",
            type_name::<T>()
        )));
    }
    encode(value, bytes)
}

/// Takes one value off the front of `bytes`.
pub fn decode_next<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, Error> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(unreadable::<T>)?;
    Ok(value)
}

pub fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, Error> {
    let value = decode_next(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(unreadable::<T>("bytes are left over")) }
}

fn unreadable<T>(why: impl Display) -> Error {
    Error::data(format_args!("a `{}` that was sent can't be read: {why}", type_name::<T>()))
}

/// Walks a value until it meets the newtype of this name, or with `None` any newtype.
#[derive(Clone, Copy)]
struct Search(Option<&'static str>);

/// The newtype's name. With `None` the value failed, which encoding it will report.
#[derive(Debug)]
struct Found(Option<&'static str>);

impl Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the search has ended")
    }
}

impl core::error::Error for Found {}

impl ser::Error for Found {
    fn custom<T: Display>(_: T) -> Self {
        Self(None)
    }
}

type Name = &'static str;

macro_rules! leaves {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Found> {
            Ok(())
        }
    )*};
}

macro_rules! branches {
    ($($kind:ident $method:ident($($argument:ty),*))*) => {$(
        type $kind = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, Found> {
            Ok(self)
        }
    )*};
}

impl Serializer for Search {
    type Ok = ();
    type Error = Found;

    leaves! {
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(Name)
        serialize_unit_variant(Name, u32, Name)
    }

    branches! {
        SerializeSeq serialize_seq(Option<usize>)
        SerializeTuple serialize_tuple(usize)
        SerializeTupleStruct serialize_tuple_struct(Name, usize)
        SerializeTupleVariant serialize_tuple_variant(Name, u32, Name, usize)
        SerializeMap serialize_map(Option<usize>)
        SerializeStruct serialize_struct(Name, usize)
        SerializeStructVariant serialize_struct_variant(Name, u32, Name, usize)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Found> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<(), Found> {
        if self.0.is_none_or(|wanted| wanted == name) {
            return Err(Found(Some(name)));
        }
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Result<(), Found> {
        value.serialize(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! contents {
    ($($kind:ident { $($method:ident($($key:ty)?))* })*) => {$(
        impl ser::$kind for Search {
            type Ok = ();
            type Error = Found;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $(_: $key,)?
                value: &T,
            ) -> Result<(), Found> {
                value.serialize(*self)
            })*

            fn end(self) -> Result<(), Found> {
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
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
