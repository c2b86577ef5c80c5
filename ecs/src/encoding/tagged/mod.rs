//! The tagged encoding: a value as a list of its parts, each with its kind and its field's name.
//!
//! postcard stores neither, so it can't hold what serde reads by looking at the input: `flatten`,
//! `skip_serializing_if`, and untagged or internally tagged enums. The saved values of a type that
//! has since changed are read through this encoding too. `docs/reference/format.md` specifies it.

mod read;
mod write;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use self::read::TaggedReader;
pub use self::write::{for_each_compact_part, for_each_distinct_part, for_each_part, write_tagged};
use crate::Entity;

/// A value, or a value within it. The parts that a part holds follow it, one level deeper.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ValuePart<'a> {
    pub depth: u8,
    /// The name of the field, in a struct. An entry with no name is two parts: a key and a value.
    #[serde(borrow)]
    pub name: Option<&'a str>,
    #[serde(borrow)]
    pub token: Token<'a>,
}

/// What a part is, without the parts that it holds. A newtype is what it holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Token<'a> {
    Bool(bool), I8(i8), I16(i16), I32(i32), I64(i64), I128(i128),
    U8(u8), U16(u16), U32(u32), U64(u64), U128(u128), F32(f32), F64(f64),
    Char(char), Text(&'a str), Bytes(&'a [u8]), Entity(Entity),
    Unit, None, Some, Sequence, Tuple, Struct, Map, Variant(u32, &'a str),
    /// A field that `skip_serializing_if` left out. It is never stored.
    #[serde(skip_deserializing)]
    Skipped,
}

/// The kind of a [`Token`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Kind {
    Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Char, Text, Bytes, Entity,
    Unit, Option, Sequence, Tuple, Struct, Map, Variant,
}

impl Kind {
    /// The word for this kind in errors, and in the readable form's checksums of fields.
    #[rustfmt::skip]
    pub fn name(self) -> &'static str {
        [
            "bool", "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128", "f32",
            "f64", "char", "string", "bytes", "entity", "unit", "option", "sequence", "tuple",
            "struct", "map", "enum",
        ][self as usize]
    }
}

impl Token<'_> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Bool(_) => Kind::Bool,
            Self::I8(_) => Kind::I8,
            Self::I16(_) => Kind::I16,
            Self::I32(_) => Kind::I32,
            Self::I64(_) => Kind::I64,
            Self::I128(_) => Kind::I128,
            Self::U8(_) => Kind::U8,
            Self::U16(_) => Kind::U16,
            Self::U32(_) => Kind::U32,
            Self::U64(_) => Kind::U64,
            Self::U128(_) => Kind::U128,
            Self::F32(_) => Kind::F32,
            Self::F64(_) => Kind::F64,
            Self::Char(_) => Kind::Char,
            Self::Text(_) => Kind::Text,
            Self::Bytes(_) => Kind::Bytes,
            Self::Entity(_) => Kind::Entity,
            Self::Unit | Self::Skipped => Kind::Unit,
            Self::None | Self::Some => Kind::Option,
            Self::Sequence => Kind::Sequence,
            Self::Tuple => Kind::Tuple,
            Self::Struct => Kind::Struct,
            Self::Map => Kind::Map,
            Self::Variant(..) => Kind::Variant,
        }
    }

    /// The number, or the `bool` as 0 or 1. A large integer is rounded.
    pub fn number(self) -> Option<f64> {
        Some(match self {
            Self::Bool(value) => u8::from(value).into(),
            Self::I8(value) => value.into(),
            Self::I16(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::I64(value) => value as f64,
            Self::I128(value) => value as f64,
            Self::U8(value) => value.into(),
            Self::U16(value) => value.into(),
            Self::U32(value) => value.into(),
            Self::U64(value) => value as f64,
            Self::U128(value) => value as f64,
            Self::F32(value) => value.into(),
            Self::F64(value) => value,
            _ => return None,
        })
    }

    /// Whether the token has no data of its own but zero, `false` or the empty string. These are
    /// the values that `skip_serializing_if` usually leaves out.
    pub fn is_empty(self) -> bool {
        match self {
            Self::Char(_) | Self::Entity(_) | Self::Some | Self::Variant(..) => false,
            Self::Text(text) => text.is_empty(),
            Self::Bytes(bytes) => bytes.is_empty(),
            _ => self.number().is_none_or(|number| number == 0.0),
        }
    }
}

impl<'a> ValuePart<'a> {
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        if !matches!(self.token, Token::Skipped) {
            postcard::to_io(self, bytes).expect("a part is plain data");
        }
    }

    /// The parts in `bytes`, up to the first that is damaged.
    pub fn all(mut bytes: &'a [u8]) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let (part, rest) = postcard::take_from_bytes(bytes).ok()?;
            bytes = rest;
            Some(part)
        })
    }
}
