//! The hash behind `World::fast_checksum`. Programs pin its values, so they can never change.
//!
//! A value of a fixed size is a sum of its 32-bit words, each times a weight that comes from the
//! word's place in the type. The weights are constants, so a loop over a column vectorises.

use core::fmt;

use serde::ser::{self, Impossible, Serialize, Serializer};

use super::digest::digest_of;
use super::error::EncodeError;

/// How deeply a value may nest and still be summed.
const LEVELS: u32 = 16;

/// A hash of the value's contents, which must go through [`fast_mix`] before it is added to others.
#[inline(always)]
pub fn fast_hash_of<T: Serialize>(value: &T) -> Result<u64, EncodeError> {
    match value.serialize(WeightedSum { path: 0, levels_left: LEVELS }) {
        Ok(sum) => Ok(sum),
        Err(NotFixed) => digest_of(value),
    }
}

/// Ties a hash to an entity's index. The product makes the result differ if two entities swap values.
#[inline(always)]
pub fn fast_mix(index: u32, hash: u64) -> u64 {
    // All in 64 bits, since a vector loop would shuffle to change the width.
    let index = u64::from(index);
    let keyed = hash ^ index.wrapping_mul(0x9e37_79b1);
    ((keyed & 0xffff_ffff) * (keyed >> 32 ^ index)).wrapping_add(keyed)
}

/// A hash of an entity's handle, which is zero for a vacant slot, whose generation is zero.
#[inline(always)]
pub fn fast_hash_of_slot(index: u32, generation: u32) -> u64 {
    let weight = index.wrapping_add(1).wrapping_mul(0x9e37_79b1);
    let weight = (weight ^ weight >> 15).wrapping_mul(0x85eb_ca6b);
    u64::from(generation) * u64::from(weight ^ weight >> 13)
}

/// The value has a collection or text, is too deep, or failed. [`digest_of`] hashes or explains it.
#[derive(Debug)]
struct NotFixed;

impl fmt::Display for NotFixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value has no fixed size")
    }
}

impl core::error::Error for NotFixed {}

impl ser::Error for NotFixed {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Summed = Result<u64, NotFixed>;

#[derive(Clone, Copy)]
struct WeightedSum {
    path: u64,
    levels_left: u32,
}

/// Each kind has weights of its own, so that the variants of an untagged enum differ.
#[rustfmt::skip]
enum WordKind {
    Bool = 1, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Char, Unit, None, Some, Fields,
}

impl WeightedSum {
    #[inline(always)]
    fn at(self, label: u64) -> Self {
        let path = self.path.wrapping_add(label + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { path: path ^ path >> 29, ..self }
    }

    #[inline(always)]
    fn visit<T: Serialize + ?Sized>(self, value: &T) -> Summed {
        let levels_left = self.levels_left.checked_sub(1).ok_or(NotFixed)?;
        value.serialize(Self { levels_left, ..self })
    }

    /// Sums the lowest `count` words. The path is added too, so that a zero still counts.
    #[inline(always)]
    fn words(self, kind: WordKind, count: u64, bits: u128) -> u64 {
        let here = self.at(kind as u64);
        (0..count).fold(here.path, |sum, nth| {
            let weight = here.at(nth).path >> 32 | 1;
            sum.wrapping_add(u64::from((bits >> (32 * nth)) as u32) * weight)
        })
    }

    #[inline(always)]
    fn variant(self, index: u32) -> Self {
        self.at(1 << 32 | u64::from(index))
    }

    #[inline(always)]
    fn fields(self) -> Result<WeightedFields, NotFixed> {
        let of = self.at(WordKind::Fields as u64);
        Ok(WeightedFields { of, count: 0, sum: of.path })
    }
}

/// The bits of a number, or all ones for any NaN. With `is_nan`, LLVM would choose between two
/// products, at twice the width.
#[inline(always)]
fn one_nan(value: f32) -> u32 {
    let above_infinity = f32::INFINITY.to_bits().wrapping_sub(value.abs().to_bits());
    value.to_bits() | (above_infinity as i32 >> 31) as u32
}

macro_rules! scalars {
    ($($method:ident($($value:ident: $type:ty)?) => $kind:ident, $count:literal, $bits:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $value: $type)?) -> Summed {
            Ok(self.words(WordKind::$kind, $count, $bits as u128))
        }
    )*};
}

macro_rules! not_fixed {
    ($($method:ident($type:ty) -> $ok:ty;)*) => {$(
        #[inline(always)]
        fn $method(self, _: $type) -> Result<$ok, NotFixed> {
            Err(NotFixed)
        }
    )*};
}

impl Serializer for WeightedSum {
    type Ok = u64;
    type Error = NotFixed;
    type SerializeSeq = Impossible<u64, NotFixed>;
    type SerializeMap = Impossible<u64, NotFixed>;
    type SerializeTuple = WeightedFields;
    type SerializeTupleStruct = WeightedFields;
    type SerializeTupleVariant = WeightedFields;
    type SerializeStruct = WeightedFields;
    type SerializeStructVariant = WeightedFields;

    scalars! {
        serialize_bool(v: bool) => Bool, 1, v;
        serialize_i8(v: i8) => I8, 1, v as u8;
        serialize_i16(v: i16) => I16, 1, v as u16;
        serialize_i32(v: i32) => I32, 1, v;
        serialize_i64(v: i64) => I64, 2, v;
        serialize_i128(v: i128) => I128, 4, v;
        serialize_u8(v: u8) => U8, 1, v;
        serialize_u16(v: u16) => U16, 1, v;
        serialize_u32(v: u32) => U32, 1, v;
        serialize_u64(v: u64) => U64, 2, v;
        serialize_u128(v: u128) => U128, 4, v;
        serialize_f32(v: f32) => F32, 1, one_nan(v);
        serialize_f64(v: f64) => F64, 2, v.to_bits() | u64::from(v.is_nan()).wrapping_neg();
        serialize_char(v: char) => Char, 1, v;
        serialize_none() => None, 0, 0;
        serialize_unit() => Unit, 0, 0;
        serialize_unit_struct(_name: &'static str) => Unit, 0, 0;
    }

    not_fixed! {
        serialize_str(&str) -> u64;
        serialize_bytes(&[u8]) -> u64;
        serialize_seq(Option<usize>) -> Self::SerializeSeq;
        serialize_map(Option<usize>) -> Self::SerializeMap;
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, _: &T) -> Summed {
        Err(NotFixed)
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Summed {
        self.at(WordKind::Some as u64).visit(value)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Summed {
        self.visit(value)
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Summed {
        self.variant(index).serialize_unit()
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Summed {
        self.variant(index).visit(value)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<WeightedFields, NotFixed> {
        self.variant(index).fields()
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<WeightedFields, NotFixed> {
        self.variant(index).fields()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<WeightedFields, NotFixed> {
        self.fields()
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<WeightedFields, NotFixed> {
        self.fields()
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<WeightedFields, NotFixed> {
        self.fields()
    }
}

/// Sums a struct or a tuple, of which `count` fields have been seen.
struct WeightedFields {
    of: WeightedSum,
    count: u64,
    sum: u64,
}

macro_rules! fields {
    ($($trait:ident::$method:ident($($name:ident)?);)*) => {$(
        impl ser::$trait for WeightedFields {
            type Ok = u64;
            type Error = NotFixed;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), NotFixed> {
                self.sum = self.sum.wrapping_add(self.of.at(self.count).visit(value)?);
                self.count += 1;
                Ok(())
            }

            $(#[inline(always)]
            fn skip_field(&mut self, $name: &'static str) -> Result<(), NotFixed> {
                self.count += 1;
                Ok(())
            })?

            #[inline(always)]
            fn end(self) -> Summed {
                Ok(self.sum)
            }
        }
    )*};
}

fields! {
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(_name);
    SerializeStructVariant::serialize_field(_name);
}
