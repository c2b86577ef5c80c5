//! Reading a template's value over its base's, in one pass through the text.
//!
//! The component's type decides what is a struct: in JSON's text, maps and enums look the same.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;

use hashbrown::{HashMap, HashSet};
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, Expected, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::inherited::Inherited;
use crate::encoding::{StaticStr, TaggedReader, Token};

/// How a text goes with an inherited value, as far as that is known.
pub struct OverlayPlan<'a> {
    pub inherited: Inherited<'a>,
    /// The part that a name in the text means, by the struct or the variant that it is written for.
    pub aliases: HashMap<(usize, String), usize>,
    /// The parts that the text replaces whole, or has no use for.
    pub left_out: HashSet<usize>,
    /// What the last pass has come across.
    pub notes: RefCell<Vec<OverlayNote>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum OverlayNote {
    /// The text has a field that the struct at a position lacks, which may be an untagged variant.
    Field { of: usize, name: String, may_be_variant: bool },
    /// The text names another variant than the part at a position, or has another string there. The
    /// part may be the tag of a struct.
    Variant { at: usize, name: String, tag_of: Option<usize> },
    /// The field at a position has been inherited.
    Filled(usize),
}

/// What a type has asked for, where the text may have fields.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Struct,
    AdjacentlyTagged,
    /// A map, or a struct with `flatten`.
    Map,
    /// An internally tagged or untagged enum, or anything that serde buffers.
    Any,
}

/// The inherited part that goes with a part of the text, if one does.
#[derive(Clone, Copy)]
struct Counterpart<'o> {
    plan: &'o OverlayPlan<'o>,
    position: Option<usize>,
    tag_of: Option<usize>,
    wanted: Wanted,
}

impl<'o> Counterpart<'o> {
    fn new(plan: &'o OverlayPlan<'o>, position: Option<usize>) -> Self {
        let token = |position| Some(plan.inherited.part(position)?.token);
        let position = position.filter(|position| !plan.left_out.contains(position));
        // JSON writes no `Some`.
        let inner = position
            .and_then(|start| (start..).find(|&it| !matches!(token(it), Some(Token::Some))));
        let position = inner.filter(|it| token(*it).is_some() && !plan.left_out.contains(it));
        Self { plan, position, tag_of: None, wanted: Wanted::Struct }
    }

    fn on<T>(self, inner: T) -> Overlay<'o, T> {
        Overlay { inner, base: self }
    }

    /// Notes a string that may be another tag than the inherited one.
    fn note_tag(self, text: &str) {
        if self.tag_of.is_some() {
            self.variant(text);
        }
    }

    /// What the inherited variant holds, if the text names that variant.
    fn variant(self, name: &str) -> Self {
        let same = self.position.filter(|&at| {
            let own = match self.plan.inherited.part(at).map(|part| part.token) {
                Some(Token::Variant(_, own)) => own,
                Some(Token::Text(own)) if self.tag_of.is_some() => own,
                _ => return false,
            };
            let is_same = own == name || self.plan.aliases.contains_key(&(at, name.into()));
            let note = || OverlayNote::Variant { at, name: name.into(), tag_of: self.tag_of };
            self.plan.notes.borrow_mut().extend((!is_same).then(note));
            is_same
        });
        Self::new(self.plan, same.map(|at| at + 1))
    }
}

/// A deserializer, or one of the things that lead from it to a part, that fills in from a base the
/// fields that the text lacks.
pub struct Overlay<'o, T> {
    inner: T,
    base: Counterpart<'o>,
}

impl<'o, T> Overlay<'o, T> {
    pub fn new(inner: T, plan: &'o OverlayPlan<'o>) -> Self {
        Counterpart::new(plan, Some(0)).on(inner)
    }
}

macro_rules! requests {
    ($($($method:ident($($argument:ident: $type:ty),*))* => |$base:pat_param, $visitor:ident| $wrapped:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            $visitor: V,
        ) -> Result<V::Value, D::Error> {
            let $base = self.base;
            self.inner.$method($($argument,)* $wrapped)
        }
    )*)*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Overlay<'_, D> {
    type Error = D::Error;

    requests! {
        deserialize_ignored_any() deserialize_bool() deserialize_char() deserialize_unit()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_seq() deserialize_tuple(length: usize) deserialize_unit_struct(name: StaticStr)
        deserialize_tuple_struct(name: StaticStr, length: usize)
        => |_, visitor| visitor;

        deserialize_identifier() deserialize_str() deserialize_string() deserialize_option()
        deserialize_newtype_struct(name: StaticStr)
        deserialize_enum(name: StaticStr, variants: &'static [StaticStr])
        => |base, visitor| base.on(visitor);

        deserialize_any() => |base, visitor| Counterpart { wanted: Wanted::Any, ..base }.on(visitor);
        deserialize_map() => |base, visitor| Counterpart { wanted: Wanted::Map, ..base }.on(visitor);

        deserialize_struct(name: StaticStr, fields: &'static [StaticStr]) => |base, visitor| {
            let expecting = alloc::format!("{}", &visitor as &dyn Expected);
            let is_tagged = expecting.starts_with("adjacently tagged");
            let wanted = if is_tagged { Wanted::AdjacentlyTagged } else { Wanted::Struct };
            Counterpart { wanted, ..base }.on(visitor)
        };
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Overlay<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        match self.base.position {
            Some(_) => self.inner.deserialize(self.base.on(from)),
            None => self.inner.deserialize(from),
        }
    }
}

macro_rules! visits {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Overlay<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    visits! {
        visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i64(v: i64) visit_i128(v: i128) visit_u64(v: u64) visit_u128(v: u128)
        visit_bytes(v: &[u8]) visit_none() visit_unit()
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        self.base.note_tag(text);
        self.inner.visit_str(text)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<V::Value, E> {
        self.base.note_tag(text);
        self.inner.visit_borrowed_str(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.base.on(from))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.base.on(from))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(items)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(self.base.on(access))
    }

    fn visit_map<A: MapAccess<'de>>(self, written: A) -> Result<V::Value, A::Error> {
        let Self { inner, base } = self;
        // What serde buffers, it reads as human-readable.
        let may_merge = base.plan.inherited.is_readable || base.wanted != Wanted::Any;
        let Some(position) = base.position.filter(|_| may_merge) else {
            return inner.visit_map(written);
        };
        let token = base.plan.inherited.part(position).map(|part| part.token);
        let fields = match base.plan.inherited.fields(position) {
            None if base.wanted == Wanted::Any && matches!(token, Some(Token::Variant(..))) => None,
            None => return inner.visit_map(written),
            fields => fields,
        };
        let is_variant = fields.is_none();
        let mut unwritten = fields.unwrap_or_default();
        unwritten.reverse();
        let by_name = unwritten.iter().copied().collect();
        let (written, given, next) = (Some(written), HashSet::new(), NextValue::Written(base));
        inner.visit_map(OverlaidFields {
            base,
            position,
            is_variant,
            written,
            by_name,
            unwritten,
            given,
            next,
        })
    }
}

impl<'de, 'o, A: EnumAccess<'de>> EnumAccess<'de> for Overlay<'o, A> {
    type Error = A::Error;
    type Variant = Overlay<'o, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, access) = self.inner.variant_seed(FieldName { is_identifier: true })?;
        let contents = self.base.variant(&name).on(access);
        Ok((seed.deserialize(StrDeserializer::<A::Error>::new(&name))?, contents))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Overlay<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.base.on(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [StaticStr],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, self.base.on(visitor))
    }
}

/// The fields that the text has, and then the rest of the base's.
struct OverlaidFields<'o, A> {
    base: Counterpart<'o>,
    position: usize,
    /// Whether the base is a variant, which the text has as a map of one entry.
    is_variant: bool,
    /// The text's fields, or `None` once all of them have been read.
    written: Option<A>,
    by_name: HashMap<&'o str, usize>,
    /// The base's fields that may still be needed, last first.
    unwritten: Vec<(&'o str, usize)>,
    /// The positions of the base's fields that the text has.
    given: HashSet<usize>,
    next: NextValue<'o>,
}

enum NextValue<'o> {
    Written(Counterpart<'o>),
    Inherited(usize),
}

impl<'o, A> OverlaidFields<'o, A> {
    /// The base's field that goes with one in the text.
    fn field(&mut self, name: &str) -> Counterpart<'o> {
        let (Counterpart { plan, wanted, .. }, of) = (self.base, self.position);
        let alias = || plan.aliases.get(&(of, name.into()));
        let Some(&field) = self.by_name.get(name).or_else(alias) else {
            let may_be_variant = wanted == Wanted::Any;
            plan.notes.borrow_mut().push(OverlayNote::Field {
                of,
                name: name.into(),
                may_be_variant,
            });
            return Counterpart::new(plan, None);
        };
        self.given.insert(field);
        // serde writes a tag first.
        let is_text =
            matches!(plan.inherited.part(field).map(|part| part.token), Some(Token::Text(_)));
        let may_be_tag = wanted == Wanted::AdjacentlyTagged || wanted == Wanted::Any && is_text;
        Counterpart {
            tag_of: (may_be_tag && field == of + 1).then_some(of),
            ..Counterpart::new(plan, Some(field))
        }
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OverlaidFields<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let (plan, is_identifier) = (self.base.plan, self.base.wanted != Wanted::Any);
        if let Some(written) = &mut self.written
            && let Some(name) = written.next_key_seed(FieldName { is_identifier })?
        {
            let base = if self.is_variant { self.base.variant(&name) } else { self.field(&name) };
            self.next = NextValue::Written(base);
            return seed.deserialize(StrDeserializer::new(&name)).map(Some);
        }
        self.written = None;
        let mut rest = core::iter::from_fn(|| self.unwritten.pop());
        let next =
            rest.find(|(_, field)| !self.given.contains(field) && !plan.left_out.contains(field));
        let Some((name, field)) = next else { return Ok(None) };
        plan.notes.borrow_mut().push(OverlayNote::Filled(field));
        self.next = NextValue::Inherited(field);
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        match (&self.next, &mut self.written) {
            (NextValue::Written(base), Some(written)) => written.next_value_seed(base.on(seed)),
            (NextValue::Written(_), None) => {
                Err(Error::custom("a value was asked for after the last field"))
            }
            (NextValue::Inherited(field), _) => {
                let inherited = &self.base.plan.inherited;
                let bytes = &mut &*inherited.encode(*field);
                let read = TaggedReader::new(bytes, inherited.is_readable)
                    .and_then(|it| seed.deserialize(it));
                read.map_err(Error::custom)
            }
        }
    }
}

/// Reads the name of a field or a variant. Where no type is known, the name may be a map's key.
struct FieldName {
    is_identifier: bool,
}

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<String, D::Error> {
        if self.is_identifier {
            from.deserialize_identifier(self)
        } else {
            from.deserialize_any(self)
        }
    }
}

impl Visitor<'_> for FieldName {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or variant")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<String, E> {
        Ok(name.into())
    }
}
