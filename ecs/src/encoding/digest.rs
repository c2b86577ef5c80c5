//! Hashes of a value's shape and of its contents. Saves store these hashes, so they can never
//! change: `docs/reference/format.md` specifies them.

use core::any::type_name;
use core::fmt::{self, Write};

use serde::ser::{self, Error, Serialize, Serializer};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::entity::MARKER;
use super::error::{EncodeError, EncodeErrorKind};
use super::limits::{MAX_DEPTH, MAX_EMPTY_ITEMS};
use super::path::PathStep;
use crate::meta::{hash_text, mix};

/// A fingerprint of the value's structure, whatever its numbers and text.
#[inline]
pub fn shape_of<T: Serialize + ?Sized>(value: &T) -> Result<u64, EncodeError> {
    value.serialize(ValueHasher::<true, true>::ROOT).map(|hashed| hashed.hash)
}

/// A hash of the value's contents, whatever its NaNs' payloads and its hash tables' order.
///
/// Pass the value's own type: behind `erased_serde`, a `HashSet` looks like a `Vec`.
#[inline]
pub fn digest_of<T: Serialize + ?Sized>(value: &T) -> Result<u64, EncodeError> {
    value.serialize(ValueHasher::<false, true>::ROOT).map(|hashed| hashed.hash)
}

#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum HashTag {
    Bool = 1, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Char, Text, Bytes,
    Entity, Unit, None, Some, Sequence, Tuple, Struct, Map, Variant, Set, Key, Value, Skipped,
}

/// The result of hashing a value.
#[derive(Clone, Copy)]
struct Hashed {
    hash: u64,
    /// Whether the value takes no bytes in a binary save.
    empty: bool,
}

/// A serializer that hashes one part of a value: the part's shape if `SHAPE` is true, and otherwise
/// its contents. The root has a type of its own, so that the shape of a struct of scalars is a
/// constant even where the struct's `serialize` isn't inlined.
#[derive(Clone, Copy)]
struct ValueHasher<const SHAPE: bool, const IS_ROOT: bool = false> {
    path: u64,
    depth: usize,
}

impl<const SHAPE: bool, const IS_ROOT: bool> ValueHasher<SHAPE, IS_ROOT> {
    const ROOT: Self = Self { path: 0, depth: 0 };

    /// The same hasher, whose fields are constants at the root.
    #[inline(always)]
    fn here(self) -> ValueHasher<SHAPE> {
        if IS_ROOT { ValueHasher::ROOT } else { ValueHasher { path: self.path, depth: self.depth } }
    }

    #[inline(always)]
    fn leaf(self, tag: HashTag, contents: u64) -> Result<Hashed, EncodeError> {
        let hash =
            if SHAPE { mix(self.here().path, tag as u64) } else { mix(tag as u64, contents) };
        Ok(Hashed { hash, empty: tag == HashTag::Unit })
    }

    #[inline(always)]
    fn part(self, tag: HashTag, label: u64) -> ValueHasher<SHAPE> {
        let ValueHasher { path, depth } = self.here();
        let path = if SHAPE { mix(mix(path, tag as u64), label) } else { 0 };
        ValueHasher { path, depth: depth + 1 }
    }

    #[inline(always)]
    fn visit<T: Serialize + ?Sized>(self, value: &T) -> Result<Hashed, EncodeError> {
        if self.depth > MAX_DEPTH {
            return Err(EncodeError::new(EncodeErrorKind::TooDeep));
        }
        value.serialize(self)
    }

    #[inline(always)]
    fn variant(self, index: u32, name: &'static str) -> (ValueHasher<SHAPE>, Variant) {
        (self.part(HashTag::Variant, label(index as usize, name)), Variant { index, name })
    }

    #[inline(always)]
    fn compound(self, tag: HashTag, variant: Option<Variant>) -> CompoundHasher<SHAPE> {
        CompoundHasher {
            hasher: self.here(),
            tag,
            variant,
            hash: 0,
            count: 0,
            empties: 0,
            key: None,
        }
    }

    #[inline(always)]
    fn collection(
        self,
        tag: HashTag,
        length: Option<usize>,
    ) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        if SHAPE && length.is_none() {
            return Err(EncodeError::new(EncodeErrorKind::UnknownLength));
        }
        Ok(self.compound(tag, None))
    }
}

#[inline(always)]
fn label(position: usize, name: &str) -> u64 {
    mix(position as u64, hash_text(name))
}

#[derive(Clone, Copy)]
struct Variant {
    index: u32,
    name: &'static str,
}

impl Variant {
    #[inline(always)]
    fn around<const SHAPE: bool>(
        self,
        held: Result<Hashed, EncodeError>,
    ) -> Result<Hashed, EncodeError> {
        let held = held.map_err(|error| error.within(PathStep::Name(self.name)))?.hash;
        let digest = mix(HashTag::Variant as u64, mix(self.index.into(), held));
        Ok(Hashed { hash: if SHAPE { held } else { digest }, empty: false })
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $type:ty)?) => $tag:ident, $contents:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $value: $type)?) -> Result<Hashed, EncodeError> {
            self.leaf(HashTag::$tag, if SHAPE { 0 } else { $contents })
        }
    )*};
}

impl<const SHAPE: bool, const IS_ROOT: bool> Serializer for ValueHasher<SHAPE, IS_ROOT> {
    type Ok = Hashed;
    type Error = EncodeError;
    type SerializeSeq = CompoundHasher<SHAPE>;
    type SerializeTuple = CompoundHasher<SHAPE>;
    type SerializeTupleStruct = CompoundHasher<SHAPE>;
    type SerializeTupleVariant = CompoundHasher<SHAPE>;
    type SerializeMap = CompoundHasher<SHAPE>;
    type SerializeStruct = CompoundHasher<SHAPE>;
    type SerializeStructVariant = CompoundHasher<SHAPE>;

    leaves! {
        serialize_bool(v: bool) => Bool, v.into();
        serialize_i8(v: i8) => I8, v as u64;
        serialize_i16(v: i16) => I16, v as u64;
        serialize_i32(v: i32) => I32, v as u64;
        serialize_i64(v: i64) => I64, v as u64;
        serialize_i128(v: i128) => I128, mix((v >> 64) as u64, v as u64);
        serialize_u8(v: u8) => U8, v.into();
        serialize_u16(v: u16) => U16, v.into();
        serialize_u32(v: u32) => U32, v.into();
        serialize_u64(v: u64) => U64, v;
        serialize_u128(v: u128) => U128, mix((v >> 64) as u64, v as u64);
        serialize_f32(v: f32) => F32, if v.is_nan() { u64::MAX } else { v.to_bits().into() };
        serialize_f64(v: f64) => F64, if v.is_nan() { u64::MAX } else { v.to_bits() };
        serialize_char(v: char) => Char, v.into();
        serialize_str(v: &str) => Text, xxh3_64(v.as_bytes());
        serialize_bytes(v: &[u8]) => Bytes, xxh3_64(v);
        serialize_none() => None, 0;
        serialize_unit() => Unit, 0;
        serialize_unit_struct(_name: &'static str) => Unit, 0;
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Hashed, EncodeError> {
        let held = self.part(HashTag::Some, 0).visit(value)?.hash;
        Ok(Hashed {
            hash: if SHAPE { held } else { mix(HashTag::Some as u64, held) },
            empty: false,
        })
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Hashed, EncodeError> {
        if name == MARKER {
            return self.leaf(HashTag::Entity, if SHAPE { 0 } else { digest_of(value)? });
        }
        let here = self.here();
        ValueHasher { depth: here.depth + 1, ..here }.visit(value)
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
    ) -> Result<Hashed, EncodeError> {
        let (inside, variant) = self.variant(index, name);
        variant.around::<SHAPE>(inside.serialize_unit())
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Result<Hashed, EncodeError> {
        let (inside, variant) = self.variant(index, name);
        variant.around::<SHAPE>(inside.visit(value))
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        let (inside, variant) = self.variant(index, name);
        Ok(inside.compound(HashTag::Tuple, Some(variant)))
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        let (inside, variant) = self.variant(index, name);
        Ok(inside.compound(HashTag::Struct, Some(variant)))
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        Ok(self.compound(HashTag::Tuple, None))
    }

    #[inline(always)]
    fn serialize_tuple_struct(
        self,
        _: &'static str,
        _: usize,
    ) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        Ok(self.compound(HashTag::Tuple, None))
    }

    #[inline(always)]
    fn serialize_struct(
        self,
        _: &'static str,
        _: usize,
    ) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        Ok(self.compound(HashTag::Struct, None))
    }

    #[inline(always)]
    fn serialize_seq(self, length: Option<usize>) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        self.collection(HashTag::Sequence, length)
    }

    #[inline(always)]
    fn serialize_map(self, length: Option<usize>) -> Result<CompoundHasher<SHAPE>, EncodeError> {
        self.collection(HashTag::Map, length)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(
        self,
        items: I,
    ) -> Result<Hashed, EncodeError> {
        // Only the outermost type counts: a `Vec` of sets has an order.
        let source = type_name::<I::IntoIter>();
        let unordered = source.starts_with("std::collections::hash::set::")
            || source.starts_with("hashbrown::set::");
        let tag = if unordered && !SHAPE { HashTag::Set } else { HashTag::Sequence };

        let items = items.into_iter();
        let (least, most) = items.size_hint();
        let mut compound = self.collection(tag, most.filter(|&most| most == least))?;
        for item in items {
            compound.item(&item)?;
        }
        compound.finish()
    }

    #[inline]
    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> Result<Hashed, EncodeError> {
        struct Stream(Xxh3Default);

        impl Write for Stream {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.update(text.as_bytes());
                Ok(())
            }
        }

        if SHAPE {
            return self.leaf(HashTag::Text, 0);
        }
        let mut stream = Stream(Xxh3Default::new());
        write!(stream, "{value}").map_err(EncodeError::custom)?;
        self.leaf(HashTag::Text, stream.0.digest())
    }
}

/// Hashes a value with several parts, of which `count` have been hashed.
struct CompoundHasher<const SHAPE: bool> {
    hasher: ValueHasher<SHAPE>,
    tag: HashTag,
    variant: Option<Variant>,
    hash: u64,
    count: usize,
    empties: usize,
    key: Option<Hashed>,
}

impl<const SHAPE: bool> CompoundHasher<SHAPE> {
    #[inline(always)]
    fn visit<T: Serialize + ?Sized>(
        &self,
        label: u64,
        step: PathStep,
        value: &T,
    ) -> Result<Hashed, EncodeError> {
        let variant = self.variant;
        self.hasher
            .part(self.tag, label)
            .visit(value)
            .map_err(|error| with_path(error, step, variant))
    }

    #[inline(always)]
    fn add(&mut self, part: Hashed) {
        let unordered = SHAPE || matches!(self.tag, HashTag::Set | HashTag::Map);
        self.hash =
            if unordered { self.hash.wrapping_add(part.hash) } else { mix(self.hash, part.hash) };
        self.count += 1;
        self.empties += usize::from(part.empty);
    }

    #[inline(always)]
    fn add_item(&mut self, item: Hashed) -> Result<(), EncodeError> {
        self.add(item);
        if item.empty && self.empties > MAX_EMPTY_ITEMS {
            return Err(EncodeError::new(EncodeErrorKind::TooManyEmptyItems));
        }
        Ok(())
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), EncodeError> {
        self.add_item(self.visit(0, PathStep::Index(self.count), value)?)
    }

    #[inline(always)]
    fn member<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), EncodeError> {
        self.add(self.visit(self.count as u64, PathStep::Index(self.count), value)?);
        Ok(())
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), EncodeError> {
        self.add(self.visit(label(self.count, name), PathStep::Name(name), value)?);
        Ok(())
    }

    #[inline(always)]
    fn skip(&mut self, name: &'static str) -> Result<(), EncodeError> {
        if SHAPE {
            return Err(with_path(
                EncodeError::new(EncodeErrorKind::SkippedField),
                PathStep::Name(name),
                self.variant,
            ));
        }
        self.add(self.hasher.leaf(HashTag::Skipped, 0)?);
        Ok(())
    }

    #[inline(always)]
    fn finish(self) -> Result<Hashed, EncodeError> {
        let own = self.hasher.leaf(self.tag, self.hash)?.hash;
        let hashed = Hashed {
            hash: if SHAPE { own.wrapping_add(self.hash) } else { own },
            empty: matches!(self.tag, HashTag::Tuple | HashTag::Struct)
                && self.empties == self.count,
        };
        match self.variant {
            Some(variant) => variant.around::<SHAPE>(Ok(hashed)),
            None => Ok(hashed),
        }
    }
}

#[inline(always)]
fn with_path(error: EncodeError, step: PathStep, variant: Option<Variant>) -> EncodeError {
    let error = error.within(step);
    match variant {
        Some(variant) => error.within(PathStep::Name(variant.name)),
        None => error,
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($name:ident)?) => $own:ident;)*) => {$(
        impl<const SHAPE: bool> ser::$trait for CompoundHasher<SHAPE> {
            type Ok = Hashed;
            type Error = EncodeError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), EncodeError> {
                self.$own($($name,)? value)
            }

            $(#[inline(always)]
            fn skip_field(&mut self, $name: &'static str) -> Result<(), EncodeError> {
                self.skip($name)
            })?

            #[inline(always)]
            fn end(self) -> Result<Hashed, EncodeError> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => item;
    SerializeTuple::serialize_element() => member;
    SerializeTupleStruct::serialize_field() => member;
    SerializeTupleVariant::serialize_field() => member;
    SerializeStruct::serialize_field(name) => field;
    SerializeStructVariant::serialize_field(name) => field;
}

impl<const SHAPE: bool> ser::SerializeMap for CompoundHasher<SHAPE> {
    type Ok = Hashed;
    type Error = EncodeError;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), EncodeError> {
        self.key = Some(self.visit(HashTag::Key as u64, PathStep::Index(self.count), key)?);
        Ok(())
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), EncodeError> {
        let key = self.key.take().ok_or_else(|| EncodeError::custom("a map's value has no key"))?;
        let value = self.visit(HashTag::Value as u64, PathStep::Index(self.count), value)?;
        let hash =
            if SHAPE { key.hash.wrapping_add(value.hash) } else { mix(key.hash, value.hash) };
        self.add_item(Hashed { hash, empty: key.empty && value.empty })
    }

    #[inline(always)]
    fn end(self) -> Result<Hashed, EncodeError> {
        self.finish()
    }
}
