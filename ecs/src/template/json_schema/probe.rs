//! Finding out what a type asks of a deserializer, at one place within the type.
//!
//! A probe goes straight to the place and stops there, so a field that would refuse a made-up
//! value hides no other field. A crate such as `schemars` would need a derive on every component.

use alloc::string::{String, ToString};
use core::cell::Cell;

use serde::de::value::{Error, MapDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use crate::entity::Entity;
use crate::save::Member;

type NameList = &'static [&'static str];

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub enum ProbeStep<'a> {
    /// Into a `Some` or a newtype.
    Inner,
    /// To a field, or to what a variant holds.
    Named(&'static str),
    Item(usize),
    Key,
    Entry,
    /// Gives a value that takes anything an object, with this one string in it or with nothing.
    Object(Option<&'a str>),
}

#[derive(Clone, PartialEq)]
pub enum Asked {
    /// A number or a value of any type, with what the type says that it expects.
    Expecting(String),
    Bool,
    Char,
    Text,
    Bytes,
    Unit,
    /// The name of a field, as a struct with `flatten` asks for.
    FieldName,
    Entity,
    Optional,
    Newtype(&'static str),
    List,
    Tuple(usize),
    Map,
    Struct(&'static str, NameList),
    Enum(&'static str, NameList),
    UnitVariant,
}

/// What the member's type asks for at the end of the path, or else the error with which it stops.
pub fn ask<S>(member: Member<S>, path: &[ProbeStep<'_>]) -> Result<Asked, String> {
    let asked = Cell::new(None);
    let outcome = member.parse(member.version(), TypeProbe { path: Some(path), asked: &asked });
    asked.take().ok_or_else(|| outcome.err().map(|error| error.to_string()).unwrap_or_default())
}

#[derive(Clone, Copy)]
struct TypeProbe<'a> {
    /// The rest of the path. Off the path, the probe makes a value up.
    path: Option<&'a [ProbeStep<'a>]>,
    asked: &'a Cell<Option<Asked>>,
}

impl<'a> TypeProbe<'a> {
    /// Stops if this is the end of the path. Otherwise it gives the next step, unless it is off the
    /// path, and the probe for where that step leads.
    fn step(self, asked: Asked) -> Result<(Option<ProbeStep<'a>>, Self), Error> {
        match self.path {
            None => Ok((None, self)),
            Some([step, rest @ ..]) => Ok((Some(*step), Self { path: Some(rest), ..self })),
            Some([]) => {
                self.asked.set(Some(asked));
                Err(Error::custom("the probe has arrived"))
            }
        }
    }

    fn off_path(self) -> Self {
        Self { path: None, ..self }
    }

    /// `made_up` is how many items a value off the path has.
    fn items<'de, V: Visitor<'de>>(
        self,
        asked: Asked,
        made_up: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (step, last) = self.step(asked)?;
        let left = if let Some(ProbeStep::Item(position)) = step { position + 1 } else { made_up };
        visitor.visit_seq(ProbedItems { left, last })
    }
}

macro_rules! leaves {
    ($($($method:ident)* => $asked:ident, $visit:ident($($value:expr)?);)*) => {
        $(leaves!(@each [$($method)*] $asked $visit ($($value)?));)*
    };
    (@each [$($method:ident)*] $asked:ident $visit:ident $arguments:tt) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.step(Asked::$asked)?;
            visitor.$visit $arguments
        }
    )*};
}

impl<'de> Deserializer<'de> for TypeProbe<'_> {
    type Error = Error;

    leaves! {
        deserialize_bool => Bool, visit_bool(true);
        deserialize_char => Char, visit_char('a');
        deserialize_str deserialize_string => Text, visit_str("a");
        deserialize_identifier => FieldName, visit_str("a");
        deserialize_bytes deserialize_byte_buf => Bytes, visit_bytes(&[]);
        deserialize_unit => Unit, visit_unit();
    }

    serde::forward_to_deserialize_any!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 ignored_any);

    /// A guard asks for any value in place of a number or a handle, so only the visitor tells.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let expecting = (&visitor as &dyn Expected).to_string();
        if expecting.starts_with("an entity") {
            self.step(Asked::Entity)?;
            return visitor.visit_string(Entity::PLACEHOLDER.to_string());
        }
        match self.step(Asked::Expecting(expecting))?.0 {
            Some(ProbeStep::Object(key)) => {
                visitor.visit_map(MapDeserializer::new(key.map(|key| (key, "\0")).into_iter()))
            }
            _ => visitor.visit_u64(1),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.step(Asked::Optional)? {
            (Some(_), inner) => visitor.visit_some(inner),
            (None, _) => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.step(Asked::Newtype(name))?.1)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.items(Asked::List, 0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.items(Asked::Tuple(length), length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (step, probe) = self.step(Asked::Map)?;
        visitor.visit_map(ProbedPart { step, probe })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: NameList,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.step(Asked::Struct(name, fields))? {
            (None, last) => visitor.visit_seq(ProbedItems { left: fields.len(), last }),
            (step, probe) => visitor.visit_map(ProbedPart { step, probe }),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: NameList,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (step, probe) = self.step(Asked::Enum(name, variants))?;
        let step = step.or(variants.first().copied().map(ProbeStep::Named));
        visitor.visit_enum(ProbedPart { step, probe })
    }
}

/// Items that are made up, but for the last.
struct ProbedItems<'a> {
    left: usize,
    last: TypeProbe<'a>,
}

impl<'de> SeqAccess<'de> for ProbedItems<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(if left == 0 { self.last } else { self.last.off_path() }).map(Some)
    }
}

/// The one entry, field or variant that a step leads to.
struct ProbedPart<'a> {
    step: Option<ProbeStep<'a>>,
    probe: TypeProbe<'a>,
}

impl<'de> MapAccess<'de> for ProbedPart<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let key = self.step.take().map(|step| match step {
            ProbeStep::Named(name) => seed.deserialize(name.into_deserializer()),
            ProbeStep::Key => seed.deserialize(self.probe),
            _ => seed.deserialize(self.probe.off_path()),
        });
        key.transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.probe)
    }
}

impl<'de, 'a> EnumAccess<'de> for ProbedPart<'a> {
    type Error = Error;
    type Variant = TypeProbe<'a>;

    fn variant_seed<T: DeserializeSeed<'de>>(
        mut self,
        seed: T,
    ) -> Result<(T::Value, TypeProbe<'a>), Error> {
        let variant =
            self.next_key_seed(seed)?.ok_or_else(|| Error::custom("it has no variants"))?;
        Ok((variant, self.probe))
    }
}

impl<'de> VariantAccess<'de> for TypeProbe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.step(Asked::UnitVariant).map(drop)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: NameList,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}
