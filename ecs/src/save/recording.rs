//! A component's value as a list of plain words, from which its `Deserialize` makes a new value at
//! about the cost of a clone. The words are in postcard's order, with nothing left to parse or check.

use alloc::boxed::Box;
use alloc::vec::Vec;

use postcard::{Error, Result};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::Value;
use super::column::{Saveable, decode_current, is_tagged};
use crate::encoding::{ENTITY_MARKER, Token, ValuePart, for_each_compact_part};
use crate::entity::Entity;
use crate::raw::{DecodeValue, Recording, Remap};

/// Makes the values of a template's component. A clone would share an `Arc` or a skipped field's default.
pub struct Playback;

impl<C: Saveable> DecodeValue<C> for Playback {
    #[inline(always)]
    fn from_words(words: &mut &[u64], texts: &[Box<str>], remap: Remap<'_>) -> Option<C> {
        let mut player = Player { words, texts, remap };
        let value = C::deserialize(&mut player).ok();
        *words = player.words;
        value
    }

    fn from_bytes(bytes: &[u8], remap: Remap<'_>) -> Option<C> {
        decode_current(bytes, remap.copied())
    }
}

impl<S> Value<S> {
    pub(super) fn to_recording(&self) -> Recording {
        let (mut words, mut texts, mut is_whole) = (Vec::new(), Vec::new(), true);
        // For each part around the current one, the word that counts its items, if it has one.
        let mut counters: Vec<Option<usize>> = Vec::new();
        let mut record = |ValuePart { depth, token, .. }: ValuePart<'_>| {
            counters.truncate(depth.into());
            if let Some(&Some(counter)) = counters.last() {
                words[counter] += 1;
            }
            counters.push(matches!(token, Token::Sequence | Token::Map).then_some(words.len()));
            words.push(match token {
                Token::Bool(value) => value.into(),
                Token::I8(value) => value as u64,
                Token::I16(value) => value as u64,
                Token::I32(value) => value as u64,
                Token::I64(value) => value as u64,
                Token::U8(value) => value.into(),
                Token::U16(value) => value.into(),
                Token::U32(value) | Token::Variant(value, _) => value.into(),
                Token::U64(value) => value,
                Token::F32(value) => value.to_bits().into(),
                Token::F64(value) => value.to_bits(),
                Token::Char(value) => value.into(),
                Token::Entity(entity) => entity.to_bits(),
                Token::None | Token::Sequence | Token::Map => 0,
                Token::Some => 1,
                Token::Text(text) => {
                    texts.push(text.into());
                    texts.len() as u64 - 1
                }
                Token::Unit | Token::Tuple | Token::Struct => return,
                _ => return is_whole = false,
            });
        };
        // The words are those of a decoded value, so they stand for the bytes only if it encodes to them.
        let is_recorded = !is_tagged(self.as_bytes())
            && self.lend(|value| {
                postcard::to_allocvec(value).is_ok_and(|bytes| bytes == self.as_bytes())
                    && for_each_compact_part(value, &mut record).is_ok()
            }) == Ok(true);
        Recording::new((is_recorded && is_whole).then_some(words), texts, self.as_bytes())
    }
}

struct Player<'w, 'a> {
    words: &'w [u64],
    texts: &'a [Box<str>],
    remap: Remap<'a>,
}

impl Player<'_, '_> {
    #[inline(always)]
    fn word(&mut self) -> Result<u64> {
        self.words.split_off_first().copied().ok_or(Error::WontImplement)
    }
}

macro_rules! words {
    ($($method:ident => $visit:ident(|$word:ident| $value:expr),)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let $word = self.word()?;
            visitor.$visit($value)
        }
    )*};
}

macro_rules! tuples {
    ($($method:ident($($argument:tt: $type:ty),*) => $length:expr,)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            visitor.visit_seq(PlayedItems { left: $length, of: self })
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Player<'_, '_> {
    type Error = Error;

    words! {
        deserialize_bool => visit_bool(|it| it != 0),
        deserialize_char => visit_char(|it| char::from_u32(it as u32).ok_or(Error::WontImplement)?),
        deserialize_i8 => visit_i8(|it| it as i8), deserialize_u8 => visit_u8(|it| it as u8),
        deserialize_i16 => visit_i16(|it| it as i16), deserialize_u16 => visit_u16(|it| it as u16),
        deserialize_i32 => visit_i32(|it| it as i32), deserialize_u32 => visit_u32(|it| it as u32),
        deserialize_i64 => visit_i64(|it| it as i64), deserialize_u64 => visit_u64(|it| it),
        deserialize_f32 => visit_f32(|it| f32::from_bits(it as u32)),
        deserialize_f64 => visit_f64(|it| f64::from_bits(it)),
    }

    tuples! {
        deserialize_tuple(length: usize) => length,
        deserialize_tuple_struct(_: &str, length: usize) => length,
        deserialize_struct(_: &str, fields: &[&str]) => fields.len(),
    }

    serde::forward_to_deserialize_any!(i128 u128 bytes byte_buf identifier ignored_any);

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::WontImplement)
    }

    #[inline(always)]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.texts.get(self.word()? as usize).ok_or(Error::WontImplement)?)
    }

    #[inline(always)]
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    #[inline(always)]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.word()? == 0 { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    #[inline(always)]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline(always)]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name != ENTITY_MARKER {
            return visitor.visit_newtype_struct(self);
        }
        let entity = Entity::from_bits(self.word()?).ok_or(Error::WontImplement)?;
        visitor.visit_u64(self.remap.map_or(entity, |remap| remap(entity)).to_bits())
    }

    #[inline(always)]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(PlayedItems { left: self.word()? as usize, of: self })
    }

    #[inline(always)]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // Keys and values were both counted.
        visitor.visit_map(PlayedItems { left: self.word()? as usize / 2, of: self })
    }

    #[inline(always)]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self)
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }
}

struct PlayedItems<'p, 'w, 'a> {
    left: usize,
    of: &'p mut Player<'w, 'a>,
}

impl<'de> SeqAccess<'de> for PlayedItems<'_, '_, '_> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.of).map(Some)
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> MapAccess<'de> for PlayedItems<'_, '_, '_> {
    type Error = Error;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.of)
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> EnumAccess<'de> for &mut Player<'_, '_> {
    type Error = Error;
    type Variant = Self;

    #[inline(always)]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((
            seed.deserialize(IntoDeserializer::<Error>::into_deserializer(self.word()? as u32))?,
            self,
        ))
    }
}

impl<'de> VariantAccess<'de> for &mut Player<'_, '_> {
    type Error = Error;

    tuples! {
        tuple_variant(length: usize) => length,
        struct_variant(fields: &[&str]) => fields.len(),
    }

    #[inline(always)]
    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }
}
