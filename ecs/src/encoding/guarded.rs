//! The wrappers that carry a [`Guard`] to every part of a value.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::entity::{Bare, MARKER, foresee};
use super::flaw::Cause;
use super::guard::Guard;
use super::limits::MAX_DEPTH;
use super::names::{Name, Names};
use super::numbers::{Float, Whole, Width};
use super::path::Step;
use crate::Entity;

/// A place in the value that is being read.
#[derive(Clone, Copy)]
pub struct Level<'g> {
    guard: &'g Guard<'g>,
    depth: u32,
    /// Whether this is in a map's key, where JSON puts numbers in quotes.
    in_key: bool,
}

impl<'g> Level<'g> {
    #[inline(always)]
    pub fn root(guard: &'g Guard<'g>) -> Self {
        Self { guard, depth: 0, in_key: false }
    }

    #[inline(always)]
    pub fn wrap<T>(self, inner: T) -> Guarded<'g, T> {
        Guarded { inner, level: self }
    }

    #[inline(always)]
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    #[inline(always)]
    fn check<E: Error>(self) -> Result<Self, E> {
        if self.depth as usize > MAX_DEPTH {
            return Err(self.guard.refuse(&Cause::TooDeep));
        }
        Ok(self)
    }

    /// Notes the step that led here, if reading what is here failed.
    #[inline(always)]
    fn trace<T, E>(self, result: Result<T, E>, step: impl FnOnce() -> Step) -> Result<T, E> {
        if result.is_err() {
            self.guard.blame(self.depth, step());
        }
        result
    }

    #[inline(always)]
    fn watch<V>(self, inner: V, form: Form) -> Watch<'g, V> {
        Watch { inner, level: self, form }
    }
}

/// What a visitor has asked for.
#[derive(Clone, Copy)]
enum Form {
    /// Anything whose length, if it has one, is up to the input.
    Open,
    Tuple,
    Struct(Names),
    Enum(Names),
}

/// A deserializer or a seed, at a level.
pub struct Guarded<'g, T> {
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

/// Defines methods of a `Deserializer` that share a body, in which `$forward` is the same
/// method of the inner one.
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
    ($($method:ident($($argument:ident: $type:ty),*) => $form:expr;)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, D::Error> {
            self.inner.$method($($argument,)* self.level.watch(visitor, $form))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Guarded<'_, D> {
    #[inline(always)]
    fn float<V: Visitor<'de>>(self, width: Width, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(Float { visitor, width, quoted: self.level.in_key })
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
            this.inner.deserialize_any(Whole(visitor))
        } else {
            forward(this.inner, visitor)
        }
    }

    requests! {
        deserialize_f32 => |this, visitor, forward| if this.is_human_readable() {
            this.float(Width::Single, visitor)
        } else {
            forward(this.inner, visitor)
        }
    }

    requests! {
        deserialize_f64 => |this, visitor, forward| if this.is_human_readable() {
            this.float(Width::Double, visitor)
        } else {
            forward(this.inner, visitor)
        }
    }

    compound_requests! {
        deserialize_any() => Form::Open;
        deserialize_ignored_any() => Form::Open;
        deserialize_identifier() => Form::Open;
        deserialize_option() => Form::Open;
        deserialize_seq() => Form::Open;
        deserialize_map() => Form::Open;
        deserialize_unit_struct(name: &'static str) => Form::Tuple;
        deserialize_tuple(length: usize) => Form::Tuple;
        deserialize_tuple_struct(name: &'static str, length: usize) => Form::Tuple;
        deserialize_struct(name: &'static str, fields: Names) => Form::Struct(fields);
        deserialize_enum(name: &'static str, variants: Names) => Form::Enum(variants);
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name != MARKER {
            return self
                .inner
                .deserialize_newtype_struct(name, self.level.watch(visitor, Form::Open));
        }
        let entity = if self.is_human_readable() {
            let Bare(entity) = Bare::deserialize(self.inner)?;
            if self.level.guard.refuses_handles && entity != Entity::PLACEHOLDER {
                return Err(Error::custom(format_args!(
                    "the handle \"{entity}\" would point at whichever entity has it in a world; \
                     write the placeholder, \"{}\", and set the field after spawning",
                    Entity::PLACEHOLDER
                )));
            }
            entity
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

/// A visitor whose value may have parts.
struct Watch<'g, V> {
    inner: V,
    level: Level<'g>,
    form: Form,
}

impl<'g, V> Watch<'g, V> {
    #[inline(always)]
    fn parts<A>(&self, inner: A, hint: Option<usize>) -> Parts<'g, A> {
        let hint = match self.form {
            Form::Tuple | Form::Struct(_) => hint,
            Form::Open | Form::Enum(_) => hint.map(|hint| self.level.guard.grant(hint)),
        };
        let (level, form) = (self.level.deeper(), self.form);
        Parts { inner, level, form, hint, count: 0, field: None, written: 0 }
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

macro_rules! text_visits {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: Error>(self, text: $type) -> Result<V::Value, E> {
            if let Some(remap) = self.level.guard.remap {
                foresee(&text, remap);
            }
            self.inner.$method(text)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Watch<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    plain_visits! {
        visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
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
        let parts = self.parts(items, hint);
        self.inner.visit_seq(parts)
    }

    #[inline(always)]
    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let hint = entries.size_hint();
        let parts = self.parts(entries, hint);
        self.inner.visit_map(parts)
    }

    #[inline(always)]
    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let variants = if let Form::Enum(variants) = self.form { variants } else { &[] };
        self.inner.visit_enum(Choice { inner, level: self.level.deeper(), variants })
    }
}

/// The items, entries or fields of a value, of which `count` have been read.
struct Parts<'g, A> {
    inner: A,
    /// The level of the parts.
    level: Level<'g>,
    form: Form,
    hint: Option<usize>,
    count: usize,
    /// The field whose name was read last.
    field: Option<&'static str>,
    /// A bit for each field whose name has been read.
    written: u128,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Parts<'_, A> {
    type Error = A::Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let (level, form, position) = (self.level, self.form, self.count);
        let item = level.trace(self.inner.next_element_seed(level.wrap(seed)), || match form {
            Form::Struct(fields) if position < fields.len() => Step::Name(fields[position]),
            _ => Step::Index(position),
        })?;
        if item.is_some() {
            if !matches!(form, Form::Tuple | Form::Struct(_)) {
                level.guard.spend(position)?;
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

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Parts<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if let Form::Struct(fields) = self.form {
            let found = self.inner.next_key_seed(Name::field(seed, fields))?;
            let Some((key, position)) = found else {
                if self.count < fields.len() {
                    self.level.guard.note_unwritten(fields, self.written);
                }
                return Ok(None);
            };
            self.field = position.map(|position| fields[position]);
            self.written |= position.map_or(0, |position| 1_u128.unbounded_shl(position as u32));
            return Ok(Some(key));
        }
        let (level, position) = (Level { in_key: true, ..self.level }, self.count);
        let key =
            level.trace(self.inner.next_key_seed(level.wrap(seed)), || Step::Index(position))?;
        if key.is_some() {
            level.guard.spend(position)?;
        }
        Ok(key)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let (level, field, position) = (self.level, self.field, self.count);
        self.count += 1;
        let value = self.inner.next_value_seed(level.wrap(seed));
        level.trace(value, || field.map_or(Step::Index(position), Step::Name))
    }

    #[inline(always)]
    fn size_hint(&self) -> Option<usize> {
        self.hint.map(|hint| hint.saturating_sub(self.count))
    }
}

/// An enum whose variant is still to be read.
struct Choice<'g, A> {
    inner: A,
    /// The level of what the variant holds.
    level: Level<'g>,
    variants: Names,
}

impl<'de, 'g, A: EnumAccess<'de>> EnumAccess<'de> for Choice<'g, A> {
    type Error = A::Error;
    type Variant = Chosen<'g, A::Variant>;

    #[inline(always)]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let ((variant, position), inner) =
            self.inner.variant_seed(Name::variant(seed, self.variants))?;
        let step = position.map_or(Step::Inside, |position| Step::Name(self.variants[position]));
        Ok((variant, Chosen { inner, level: self.level, step }))
    }
}

struct Chosen<'g, A> {
    inner: A,
    level: Level<'g>,
    step: Step,
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Chosen<'_, A> {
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
        let visitor = self.level.watch(visitor, Form::Tuple);
        self.level.trace(self.inner.tuple_variant(length, visitor), || self.step)
    }

    #[inline(always)]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        let visitor = self.level.watch(visitor, Form::Struct(fields));
        self.level.trace(self.inner.struct_variant(fields, visitor), || self.step)
    }
}
