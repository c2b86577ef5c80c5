//! Taking a value apart into its parts.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;
use serde::ser::{self, Error, Serialize, Serializer};

use super::{Token, ValuePart};
use crate::encoding::digest::shape_of;
use crate::encoding::entity::{MARKER, handle_in};
use crate::encoding::error::{EncodeError, EncodeErrorKind};
use crate::encoding::limits::MAX_DEPTH;
use crate::encoding::names::StaticStr;

type Emitted = Result<(), EncodeError>;

/// Calls `visit` with each part of a value, as the value serializes to a human-readable format.
/// serde tells any value that it reads from its buffer that the format is such.
pub fn for_each_part(
    value: &dyn erased_serde::Serialize,
    visit: &mut dyn FnMut(ValuePart<'_>),
) -> Emitted {
    value.serialize(PartWriter { visit, form: PartForm::Readable, depth: 0, name: None })
}

/// As [`for_each_part`], but as the value serializes to postcard.
pub fn for_each_compact_part(
    value: &dyn erased_serde::Serialize,
    visit: &mut dyn FnMut(ValuePart<'_>),
) -> Emitted {
    value.serialize(PartWriter { visit, form: PartForm::Compact, depth: 0, name: None })
}

/// As [`for_each_compact_part`], but of the items in a collection,
/// only the first of each shape is visited.
pub fn for_each_distinct_part(
    value: &impl Serialize,
    visit: &mut dyn FnMut(ValuePart<'_>),
) -> Emitted {
    value.serialize(PartWriter { visit, form: PartForm::Distinct, depth: 0, name: None })
}

/// Appends a value in the tagged encoding.
pub fn write_tagged(value: &dyn erased_serde::Serialize, bytes: &mut Vec<u8>) -> Emitted {
    for_each_part(value, &mut |part| part.append_to(bytes))
}

/// Which of the three walks is under way.
#[derive(Clone, Copy, PartialEq)]
enum PartForm {
    Readable,
    Compact,
    Distinct,
}

struct PartWriter<'a> {
    visit: &'a mut dyn FnMut(ValuePart<'_>),
    form: PartForm,
    depth: u8,
    name: Option<&'a str>,
}

impl PartWriter<'_> {
    /// Writes a token, and returns a writer for what the token holds.
    fn open(self, token: Token<'_>) -> Result<Self, EncodeError> {
        if usize::from(self.depth) > MAX_DEPTH + 1 {
            return Err(EncodeError::new(EncodeErrorKind::TooDeep));
        }
        (self.visit)(ValuePart { depth: self.depth, name: self.name, token });
        Ok(Self { depth: self.depth + 1, name: None, ..self })
    }

    fn named<'b>(&'b mut self, name: Option<&'b str>) -> PartWriter<'b> {
        PartWriter { visit: self.visit, form: self.form, depth: self.depth, name }
    }
}

macro_rules! leaves {
    ($($method:ident($($argument:tt: $type:ty),*) => $token:expr;)*) => {$(
        fn $method(self, $($argument: $type),*) -> Emitted {
            self.open($token).map(drop)
        }
    )*};
}

macro_rules! openers {
    ($($compound:ident $method:ident($($argument:tt: $type:ty),*) => $($token:expr),*;)*) => {$(
        type $compound = Self;

        fn $method(self, $($argument: $type),*) -> Result<Self, EncodeError> {
            Ok(self)$(.and_then(|writer| writer.open($token)))*
        }
    )*};
}

impl<'a> Serializer for PartWriter<'a> {
    type Ok = ();
    type Error = EncodeError;
    type SerializeSeq = CollectionWriter<'a>;
    type SerializeMap = CollectionWriter<'a>;

    leaves! {
        serialize_bool(v: bool) => Token::Bool(v);
        serialize_i8(v: i8) => Token::I8(v);
        serialize_i16(v: i16) => Token::I16(v);
        serialize_i32(v: i32) => Token::I32(v);
        serialize_i64(v: i64) => Token::I64(v);
        serialize_i128(v: i128) => Token::I128(v);
        serialize_u8(v: u8) => Token::U8(v);
        serialize_u16(v: u16) => Token::U16(v);
        serialize_u32(v: u32) => Token::U32(v);
        serialize_u64(v: u64) => Token::U64(v);
        serialize_u128(v: u128) => Token::U128(v);
        serialize_f32(v: f32) => Token::F32(v);
        serialize_f64(v: f64) => Token::F64(v);
        serialize_char(v: char) => Token::Char(v);
        serialize_str(v: &str) => Token::Text(v);
        serialize_bytes(v: &[u8]) => Token::Bytes(v);
        serialize_none() => Token::None;
        serialize_unit() => Token::Unit;
        serialize_unit_struct(_: StaticStr) => Token::Unit;
    }

    openers! {
        SerializeTuple serialize_tuple(_: usize) => Token::Tuple;
        SerializeTupleStruct serialize_tuple_struct(_: StaticStr, _: usize) => Token::Tuple;
        SerializeStruct serialize_struct(_: StaticStr, _: usize) => Token::Struct;
        SerializeTupleVariant
            serialize_tuple_variant(_: StaticStr, index: u32, name: StaticStr, _: usize)
            => Token::Variant(index, name), Token::Tuple;
        SerializeStructVariant
            serialize_struct_variant(_: StaticStr, index: u32, name: StaticStr, _: usize)
            => Token::Variant(index, name), Token::Struct;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Emitted {
        value.serialize(self.open(Token::Some)?)
    }

    fn serialize_unit_variant(self, _: StaticStr, index: u32, name: StaticStr) -> Emitted {
        self.open(Token::Variant(index, name))?.serialize_unit()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: StaticStr,
        index: u32,
        name: StaticStr,
        value: &T,
    ) -> Emitted {
        value.serialize(self.open(Token::Variant(index, name))?)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: StaticStr,
        value: &T,
    ) -> Emitted {
        if name != MARKER {
            return value.serialize(self);
        }
        self.open(Token::Entity(handle_in(value).map_err(Error::custom)?)).map(drop)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<CollectionWriter<'a>, EncodeError> {
        CollectionWriter::open(self, Token::Sequence)
    }

    /// A struct with a `flatten` field is written as a map of unknown length.
    fn serialize_map(self, length: Option<usize>) -> Result<CollectionWriter<'a>, EncodeError> {
        CollectionWriter::open(self, if length.is_none() { Token::Struct } else { Token::Map })
    }

    fn is_human_readable(&self) -> bool {
        self.form == PartForm::Readable
    }
}

macro_rules! items {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for PartWriter<'_> {
            type Ok = ();
            type Error = EncodeError;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Emitted {
                value.serialize(self.named(None))
            }

            fn end(self) -> Emitted {
                Ok(())
            }
        }
    )*};
}

items! {
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! fields {
    ($($trait:ident)*) => {$(
        impl ser::$trait for PartWriter<'_> {
            type Ok = ();
            type Error = EncodeError;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: StaticStr,
                value: &T,
            ) -> Emitted {
                value.serialize(self.named(Some(name)))
            }

            fn skip_field(&mut self, name: StaticStr) -> Emitted {
                self.named(Some(name)).open(Token::Skipped).map(drop)
            }

            fn end(self) -> Emitted {
                Ok(())
            }
        }
    )*};
}

fields!(SerializeStruct SerializeStructVariant);

pub struct CollectionWriter<'a> {
    entries: PartWriter<'a>,
    /// Whether a key that is a string is the name of a field.
    is_struct: bool,
    field: Option<String>,
    /// The shapes of the items that have been visited, and the latest of them.
    shapes: HashSet<u64>,
    latest: Option<u64>,
}

impl<'a> CollectionWriter<'a> {
    fn open(writer: PartWriter<'a>, token: Token<'_>) -> Result<Self, EncodeError> {
        let (entries, is_struct) = (writer.open(token)?, matches!(token, Token::Struct));
        Ok(Self { entries, is_struct, field: None, shapes: HashSet::new(), latest: None })
    }

    #[inline(always)]
    fn repeats_shape(&mut self, item: impl Serialize) -> bool {
        self.entries.form == PartForm::Distinct
            && shape_of(&item).is_ok_and(|shape| {
                self.latest.replace(shape) == Some(shape) || self.has_seen(shape)
            })
    }

    #[inline(never)]
    fn has_seen(&mut self, shape: u64) -> bool {
        !self.shapes.insert(shape)
    }
}

impl ser::SerializeSeq for CollectionWriter<'_> {
    type Ok = ();
    type Error = EncodeError;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Emitted {
        if self.repeats_shape(item) {
            return Ok(());
        }
        ser::SerializeTuple::serialize_element(&mut self.entries, item)
    }

    fn end(self) -> Emitted {
        Ok(())
    }
}

impl ser::SerializeMap for CollectionWriter<'_> {
    type Ok = ();
    type Error = EncodeError;

    #[inline]
    fn serialize_entry<K: Serialize + ?Sized, V: Serialize + ?Sized>(
        &mut self,
        key: &K,
        value: &V,
    ) -> Emitted {
        if self.repeats_shape((key, value)) {
            return Ok(());
        }
        self.serialize_key(key).and_then(|()| self.serialize_value(value))
    }

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Emitted {
        let PartWriter { visit, form, depth, .. } = self.entries.named(None);
        let visit = &mut |part: ValuePart<'_>| match part.token {
            Token::Text(name) if self.is_struct && part.depth == depth => {
                self.field = Some(name.into());
            }
            _ => visit(part),
        };
        key.serialize(PartWriter { visit, form, depth, name: None })
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Emitted {
        value.serialize(self.entries.named(self.field.take().as_deref()))
    }

    fn end(self) -> Emitted {
        Ok(())
    }
}
