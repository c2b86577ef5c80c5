//! Reading a value under a [`Guard`], through wrappers that carry the guard to every part of the
//! value.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::entity::{BareEntity, BufferScope, MARKER, note_buffered};
use super::error::EncodeErrorKind;
use super::guard::Guard;
use super::limits::MAX_DEPTH;
use super::names::{DeclaredNames, NameSeed};
use super::numbers::{FloatVisitor, FloatWidth, IntegerVisitor};
use super::path::PathStep;
use super::tagged::Token;
use crate::Entity;

/// Reads a value within the guard's limits, and remaps its handles.
///
/// In a human-readable format the read also refuses unknown fields and an `f32` that is out of
/// range, takes `1` and `1.0` for each other, and takes `"NaN"`, `"inf"` and `"-inf"` for floats.
/// These rules don't reach what serde buffers: `flatten`, and untagged or internally tagged enums.
#[inline]
pub fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
    guard: &Guard<'_>,
) -> Result<T, D::Error> {
    read_seed(PhantomData, from, guard)
}

/// As [`read`], with a seed.
#[inline]
pub fn read_seed<'de, S: DeserializeSeed<'de>, D: Deserializer<'de>>(
    seed: S,
    from: D,
    guard: &Guard<'_>,
) -> Result<S::Value, D::Error> {
    let from = Level::root(guard).wrap(from);
    let value = if from.is_human_readable() && guard.remap.is_some() {
        let _scope = BufferScope::enter();
        seed.deserialize(from)
    } else {
        seed.deserialize(from)
    };
    value.inspect_err(|_| guard.end_failure())
}

/// The guard, and how deep the reader is in the value.
#[derive(Clone, Copy)]
struct Level<'g> {
    guard: &'g Guard<'g>,
    depth: u32,
    /// Whether the reader is in a map's key, where JSON puts numbers in quotes.
    in_key: bool,
}

impl<'g> Level<'g> {
    #[inline(always)]
    fn root(guard: &'g Guard<'g>) -> Self {
        Self { guard, depth: 0, in_key: false }
    }

    #[inline(always)]
    fn wrap<T>(self, inner: T) -> Guarded<'g, T> {
        Guarded { inner, level: self }
    }

    #[inline(always)]
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    #[inline(always)]
    fn check<E: Error>(self) -> Result<Self, E> {
        if self.depth as usize > MAX_DEPTH {
            return Err(self.guard.refuse(&EncodeErrorKind::TooDeep));
        }
        Ok(self)
    }

    /// Notes a key or a scalar that was read with no type to say what it should be.
    fn note_untyped(self, token: Token<'_>) {
        self.guard.with_notes(|notes| notes.buffered.add(token, self.depth, self.in_key));
    }

    /// If `result` is an error, adds the step that led to this level to the error's path.
    #[inline(always)]
    fn trace<T, E>(self, result: Result<T, E>, step: impl FnOnce() -> PathStep) -> Result<T, E> {
        if result.is_err() {
            self.guard.note_failure(self.depth, step());
        }
        result
    }

    #[inline(always)]
    fn wrap_visitor<V>(self, inner: V, expected: Expected) -> GuardedVisitor<'g, V> {
        GuardedVisitor { inner, level: self, expected }
    }
}

/// The kind of value that a type has asked the deserializer for.
#[derive(Clone, Copy)]
enum Expected {
    /// Any value whose length, if it has one, is chosen by the input.
    Open,
    Tuple,
    Struct(DeclaredNames),
    Enum(DeclaredNames),
}

/// A deserializer or a seed that reads under the guard.
struct Guarded<'g, T> {
    inner: T,
    level: Level<'g>,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guarded<'_, S> {
    type Value = S::Value;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.level.check()?.wrap(from))
    }
}

/// Defines methods of a `Deserializer` that share a body. In the body, `$forward` is the same
/// method of the inner deserializer.
macro_rules! requests {
    ($($method:ident)* => |$this:ident, $visitor:ident, $forward:ident| $body:expr) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, D::Error> {
            let ($this, $forward) = (self, D::$method);
            $body
        }
    )*};
}

macro_rules! compound_requests {
    ($($method:ident($($argument:ident: $type:ty),*) => $expected:expr;)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            self.inner.$method($($argument,)* self.level.wrap_visitor(visitor, $expected))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Guarded<'_, D> {
    #[inline(always)]
    fn float<V: Visitor<'de>>(self, width: FloatWidth, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(FloatVisitor { visitor, width, quoted: self.level.in_key })
    }
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guarded<'_, D> {
    type Error = D::Error;

    requests! {
        deserialize_bool deserialize_i128 deserialize_u128 deserialize_char deserialize_str
        deserialize_string deserialize_bytes deserialize_byte_buf deserialize_unit
        => |this, visitor, forward| forward(this.inner, visitor)
    }

    requests! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
        => |this, visitor, forward| if this.is_human_readable() && !this.level.in_key {
            this.inner.deserialize_any(IntegerVisitor(visitor))
        } else {
            forward(this.inner, visitor)
        }
    }

    requests! {
        deserialize_f32 => |this, visitor, forward| if this.is_human_readable() {
            this.float(FloatWidth::Single, visitor)
        } else {
            forward(this.inner, visitor)
        }
    }

    requests! {
        deserialize_f64 => |this, visitor, forward| if this.is_human_readable() {
            this.float(FloatWidth::Double, visitor)
        } else {
            forward(this.inner, visitor)
        }
    }

    compound_requests! {
        deserialize_any() => Expected::Open;
        deserialize_ignored_any() => Expected::Open;
        deserialize_identifier() => Expected::Open;
        deserialize_option() => Expected::Open;
        deserialize_seq() => Expected::Open;
        deserialize_map() => Expected::Open;
        deserialize_unit_struct(name: &'static str) => Expected::Tuple;
        deserialize_tuple(length: usize) => Expected::Tuple;
        deserialize_tuple_struct(name: &'static str, length: usize) => Expected::Tuple;
        deserialize_struct(name: &'static str, fields: DeclaredNames) => Expected::Struct(fields);
        deserialize_enum(name: &'static str, variants: DeclaredNames) => Expected::Enum(variants);
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name != MARKER {
            return self.inner.deserialize_newtype_struct(
                name,
                self.level.wrap_visitor(visitor, Expected::Open),
            );
        }
        let entity = if self.is_human_readable() {
            BareEntity::deserialize(self.inner)?.0
        } else {
            Entity::deserialize(self.inner)?
        };
        visitor.visit_u64(self.level.guard.remap.map_or(entity, |remap| remap(entity)).to_bits())
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

/// A visitor that passes the guard on to the parts of its value.
struct GuardedVisitor<'g, V> {
    inner: V,
    level: Level<'g>,
    expected: Expected,
}

impl<'g, V> GuardedVisitor<'g, V> {
    #[inline(always)]
    fn wrap_items<A>(&self, inner: A, hint: Option<usize>) -> GuardedItems<'g, A> {
        let hint = match self.expected {
            Expected::Tuple | Expected::Struct(_) => hint,
            Expected::Open | Expected::Enum(_) => {
                hint.map(|hint| self.level.guard.limit_hint(hint))
            }
        };
        let (level, expected) = (self.level.deeper(), self.expected);
        GuardedItems { inner, level, expected, hint, count: 0, field: None, written: 0 }
    }
}

macro_rules! plain_visits {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        #[inline(always)]
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

macro_rules! scalar_visits {
    ($($method:ident($type:ty) => $token:ident)*) => {$(
        #[inline]
        fn $method<E: Error>(self, value: $type) -> Result<V::Value, E> {
            self.level.note_untyped(Token::$token(value));
            self.inner.$method(value)
        }
    )*};
}

macro_rules! text_visits {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: Error>(self, text: $type) -> Result<V::Value, E> {
            if let Some(remap) = self.level.guard.remap {
                note_buffered(&text, remap);
            }
            self.level.note_untyped(Token::Text(&text));
            self.inner.$method(text)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for GuardedVisitor<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    scalar_visits! {
        visit_bool(bool) => Bool visit_f32(f32) => F32 visit_f64(f64) => F64
        visit_i8(i8) => I8 visit_i16(i16) => I16 visit_i32(i32) => I32 visit_i64(i64) => I64
        visit_u8(u8) => U8 visit_u16(u16) => U16 visit_u32(u32) => U32 visit_u64(u64) => U64
    }

    plain_visits! {
        visit_char(v: char) visit_i128(v: i128) visit_u128(v: u128)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
        visit_none() visit_unit()
    }

    text_visits! { visit_str(&str) visit_borrowed_str(&'de str) visit_string(String) }

    #[inline(always)]
    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.level.deeper().check()?.wrap(from))
    }

    #[inline(always)]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.level.deeper().check()?.wrap(from))
    }

    #[inline(always)]
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let hint = items.size_hint();
        let items = self.wrap_items(items, hint);
        self.inner.visit_seq(items)
    }

    #[inline(always)]
    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let hint = entries.size_hint();
        let entries = self.wrap_items(entries, hint);
        self.inner.visit_map(entries)
    }

    #[inline(always)]
    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let variants = if let Expected::Enum(variants) = self.expected { variants } else { &[] };
        self.inner.visit_enum(GuardedEnum { inner, level: self.level.deeper(), variants })
    }
}

/// The items, entries or fields of a value, of which `count` have been read.
struct GuardedItems<'g, A> {
    inner: A,
    /// The level of the items, which is one deeper than the value's.
    level: Level<'g>,
    expected: Expected,
    hint: Option<usize>,
    count: usize,
    /// The field whose name was read last.
    field: Option<&'static str>,
    /// A bit for each field whose name has been read.
    written: u128,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for GuardedItems<'_, A> {
    type Error = A::Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let (level, expected, position) = (self.level, self.expected, self.count);
        let item =
            level.trace(self.inner.next_element_seed(level.wrap(seed)), || match expected {
                Expected::Struct(fields) if position < fields.len() => {
                    PathStep::Name(fields[position])
                }
                _ => PathStep::Index(position),
            })?;
        if item.is_some() {
            if !matches!(expected, Expected::Tuple | Expected::Struct(_)) {
                level.guard.count_item(position)?;
            }
            self.count += 1;
        }
        Ok(item)
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        self.hint.map(|hint| hint.saturating_sub(self.count))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for GuardedItems<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if let Expected::Struct(fields) = self.expected {
            let guard = self.level.guard;
            let found =
                self.inner.next_key_seed(NameSeed::field(seed, fields, !guard.drops_fields))?;
            let Some((key, position)) = found else {
                if self.count < fields.len() {
                    guard.note_unwritten(fields, self.written);
                }
                return Ok(None);
            };
            guard.with_notes(|notes| {
                notes.named_parts += 1;
                notes.reading.may_lose_fields |= position.is_none();
            });
            self.field = position.map(|position| fields[position]);
            self.written |= position.map_or(0, |position| 1_u128.unbounded_shl(position as u32));
            return Ok(Some(key));
        }
        let (level, position) = (Level { in_key: true, ..self.level }, self.count);
        let before = level.guard.with_notes(|notes| notes.named_parts);
        let key = level
            .trace(self.inner.next_key_seed(level.wrap(seed)), || PathStep::Index(position))?;
        if key.is_some() {
            level.guard.count_item(position)?;
            level.guard.with_notes(|it| it.compound_keys += usize::from(it.named_parts > before));
        }
        Ok(key)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let (level, field, position) = (self.level, self.field, self.count);
        self.count += 1;
        let value = self.inner.next_value_seed(level.wrap(seed));
        level.trace(value, || field.map_or(PathStep::Index(position), PathStep::Name))
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        self.hint.map(|hint| hint.saturating_sub(self.count))
    }
}

/// An enum whose variant is still to be read.
struct GuardedEnum<'g, A> {
    inner: A,
    /// The level of the variant's contents.
    level: Level<'g>,
    variants: DeclaredNames,
}

impl<'de, 'g, A: EnumAccess<'de>> EnumAccess<'de> for GuardedEnum<'g, A> {
    type Error = A::Error;
    type Variant = GuardedVariant<'g, A::Variant>;

    #[inline(always)]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let ((variant, position), inner) =
            self.inner.variant_seed(NameSeed::variant(seed, self.variants))?;
        let name = position.map(|position| self.variants[position]);
        if let Some(name) = name {
            self.level.guard.with_notes(|notes| notes.add_variant(name));
        }
        let step = name.map_or(PathStep::Inside, PathStep::Name);
        Ok((variant, GuardedVariant { inner, level: self.level, step }))
    }
}

struct GuardedVariant<'g, A> {
    inner: A,
    level: Level<'g>,
    step: PathStep,
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for GuardedVariant<'_, A> {
    type Error = A::Error;

    #[inline(always)]
    fn unit_variant(self) -> Result<(), A::Error> {
        self.level.trace(self.inner.unit_variant(), || self.step)
    }

    #[inline(always)]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.level.trace(self.inner.newtype_variant_seed(self.level.wrap(seed)), || self.step)
    }

    #[inline(always)]
    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        let visitor = self.level.wrap_visitor(visitor, Expected::Tuple);
        self.level.trace(self.inner.tuple_variant(length, visitor), || self.step)
    }

    #[inline(always)]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: DeclaredNames,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        let visitor = self.level.wrap_visitor(visitor, Expected::Struct(fields));
        self.level.trace(self.inner.struct_variant(fields, visitor), || self.step)
    }
}
