//! Reading a value that is only numbers, in structs and tuples.
//!
//! The input chooses no length in such a value, so the value needs no guard. Without the guard, the
//! value's `deserialize` is small enough to be inlined into the loop over a column. Any other value
//! is refused here, and is read again under the guard, which also explains errors.

use postcard::{Error, Result};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, SeqAccess, Visitor};

/// How deeply a plain value may nest, which is far below the guard's limit.
const LEVELS: u32 = 8;

/// A plain value from the start of `bytes`, and the bytes after it.
#[inline(always)]
pub fn read_plain<T: DeserializeOwned>(mut bytes: &[u8]) -> Option<(T, &[u8])> {
    let value = T::deserialize(Plain { rest: &mut bytes, levels_left: LEVELS }).ok()?;
    Some((value, bytes))
}

struct Plain<'a, 'de> {
    rest: &'a mut &'de [u8],
    levels_left: u32,
}

impl Plain<'_, '_> {
    #[inline(always)]
    fn deeper(self) -> Result<Self> {
        let levels_left = self.levels_left.checked_sub(1).ok_or(Error::WontImplement)?;
        Ok(Self { levels_left, ..self })
    }
}

macro_rules! scalars {
    ($($method:ident => $visit:ident,)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let (value, rest) = postcard::take_from_bytes(self.rest)?;
            *self.rest = rest;
            visitor.$visit(value)
        }
    )*};
}

/// Floats are read without postcard's cursor, whose checks would make three floats too much to
/// inline.
macro_rules! floats {
    ($($method:ident => $visit:ident($float:ty),)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let (bytes, rest) = self.rest.split_first_chunk().ok_or(Error::WontImplement)?;
            *self.rest = rest;
            visitor.$visit(<$float>::from_le_bytes(*bytes))
        }
    )*};
}

impl<'de> Deserializer<'de> for Plain<'_, 'de> {
    type Error = Error;

    scalars! {
        deserialize_bool => visit_bool, deserialize_char => visit_char,
        deserialize_i8 => visit_i8, deserialize_u8 => visit_u8,
        deserialize_i16 => visit_i16, deserialize_u16 => visit_u16,
        deserialize_i32 => visit_i32, deserialize_u32 => visit_u32,
        deserialize_i64 => visit_i64, deserialize_u64 => visit_u64,
    }

    floats! { deserialize_f32 => visit_f32(f32), deserialize_f64 => visit_f64(f64), }

    serde::forward_to_deserialize_any! {
        i128 u128 str string bytes byte_buf option seq map enum identifier ignored_any unit unit_struct
    }

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::WontImplement)
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        // This name marks an `Entity`, which the guard may have to remap.
        if name == crate::encoding::ENTITY_MARKER {
            return Err(Error::WontImplement);
        }
        visitor.visit_newtype_struct(self.deeper()?)
    }

    #[inline(always)]
    fn deserialize_tuple<V: Visitor<'de>>(self, left: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(PlainFields { of: self.deeper()?, left })
    }

    #[inline(always)]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }
}

struct PlainFields<'a, 'de> {
    of: Plain<'a, 'de>,
    left: usize,
}

impl<'de> SeqAccess<'de> for PlainFields<'_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(Plain { rest: self.of.rest, levels_left: self.of.levels_left }).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::Entity;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Wrapped<T>(T);

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Numbers {
        signed: (i8, i16, i32, i64),
        unsigned: (u8, u16, u32, u64),
        floats: Wrapped<([f32; 2], f64)>,
        others: (bool, char),
    }

    #[derive(Deserialize)]
    struct Endless(#[expect(dead_code)] alloc::boxed::Box<Self>);

    #[test]
    fn it_reads_what_postcard_wrote_and_no_less() {
        let numbers = Numbers {
            signed: (i8::MIN, -300, i32::MIN, i64::MAX),
            unsigned: (200, 300, u32::MAX, 1),
            floats: Wrapped(([1.5, f32::INFINITY], -0.1)),
            others: (true, 'é'),
        };
        let bytes = postcard::to_stdvec(&(&numbers, 7_u8)).unwrap();
        assert_eq!(read_plain(&bytes), Some((numbers, &[7][..])));
        assert!((0..bytes.len() - 1).all(|len| read_plain::<Numbers>(&bytes[..len]).is_none()));
    }

    #[test]
    fn it_leaves_handles_lengths_and_depth_to_the_guard() {
        assert!(read_plain::<Wrapped<(u32, u32)>>(&[1, 1]).is_some());
        assert!(read_plain::<Wrapped<Entity>>(&[1, 1]).is_none());
        assert!(read_plain::<alloc::vec::Vec<u8>>(&[1, 1]).is_none());
        assert!(read_plain::<Endless>(&[1, 1]).is_none());
    }
}
