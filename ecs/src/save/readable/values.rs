//! Values under the names and versions of their members.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cause::{forget_cause, raise, unknown_fields};
use crate::encoding::{Guard, ReadingNotes, TextFormat, write_tagged};
use crate::raw::Schema;
use crate::save::catalogue::Catalogue;
use crate::save::parse::guard_for;
use crate::save::{Member, MemberKind, SaveError, Unknown, Value};

pub const COMPONENT: usize = MemberKind::Component as usize;
pub const RELATION: usize = MemberKind::Relation as usize;
pub const RESOURCE: usize = MemberKind::Resource as usize;
pub const EVENT: usize = MemberKind::Event as usize;
const KINDS: [MemberKind; 4] =
    [MemberKind::Component, MemberKind::Relation, MemberKind::Resource, MemberKind::Event];

/// A map from the names of members of one kind to their values.
pub struct ValueMap<S, const KIND: usize>(pub Vec<NamedValue<S>>);

pub struct NamedValue<S> {
    /// The member's name as the save spells it, without the version.
    pub name: String,
    /// The value, and its digest before any migration. `None` if the schema saves no such values.
    pub value: Option<(Value<S>, u64)>,
    /// The fields that the save left out: see [`Guard::take_unwritten`].
    pub unwritten: Vec<&'static str>,
    pub reading: ReadingNotes,
    /// A value that was migrated, as it was before, in the tagged encoding.
    pub older: Option<Box<[u8]>>,
}

impl<S> NamedValue<S> {
    pub fn new(value: &Value<S>) -> Result<Self, SaveError> {
        Ok(Self {
            name: value.member().name().into(),
            value: Some(value.recoded(&Guard::new(value.as_bytes().len()))?),
            unwritten: Vec::new(),
            reading: ReadingNotes::default(),
            older: None,
        })
    }
}

/// The key under which a member's values are written.
pub fn key_of<S>(member: Member<S>) -> String {
    match (member.name(), member.version()) {
        (name, 1) if !name.contains('@') => name.into(),
        (name, version) => format!("{name}@{version}"),
    }
}

/// The name and the version in a key.
pub fn split_key(key: &str) -> (&str, u32) {
    let versioned =
        key.rsplit_once('@').and_then(|(name, version)| Some((name, version.parse().ok()?)));
    versioned.unwrap_or((key, 1))
}

impl<S, const KIND: usize> Default for ValueMap<S, KIND> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Schema, const KIND: usize> ValueMap<S, KIND> {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a Value<S>>) -> Result<Self, SaveError> {
        let named = |value: &Value<S>| {
            let name = value.member().name();
            if value.member().kind() != KINDS[KIND] {
                return Err(SaveError::invalid(format_args!("`{name}` is in the wrong list")));
            }
            NamedValue::new(value)
        };
        values.into_iter().map(named).collect::<Result<_, _>>().map(Self)
    }

    pub fn known(self, unknown: Unknown) -> impl Iterator<Item = Result<Value<S>, SaveError>> {
        let catalogue = Catalogue::of::<S>();
        self.0.into_iter().filter_map(move |NamedValue { name, value, .. }| match value {
            Some((value, _)) => Some(Ok(value)),
            None if let Some(entry) = catalogue.get(KINDS[KIND], &name) => {
                entry.pass_over_values(unknown).err().map(Err)
            }
            None => catalogue.pass_over(KINDS[KIND], &name, unknown).err().map(Err),
        })
    }
}

impl<S, const KIND: usize> Serialize for ValueMap<S, KIND> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        let values = self.0.iter().filter_map(|named| named.value.as_ref());
        to.collect_map(values.map(|(value, _)| (key_of(value.member()), value)))
    }
}

impl<'de, S: Schema, const KIND: usize> Deserialize<'de> for ValueMap<S, KIND> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de, S: Schema, const KIND: usize> Visitor<'de> for ValueMap<S, KIND> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a map from the name of each {} to its value", KINDS[KIND])
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(mut key) = map.next_key::<String>()? {
            let (name, version) = split_key(&key);
            key.truncate(name.len());
            self.0.push(map.next_value_seed(ValueSeed::new(KINDS[KIND], key, version))?);
        }
        Ok(self)
    }
}

/// Reads a value of some version, or skips it if the schema saves no such values.
pub struct ValueSeed<S> {
    kind: MemberKind,
    name: String,
    version: u32,
    schema: PhantomData<S>,
}

impl<S> ValueSeed<S> {
    pub fn new(kind: MemberKind, name: String, version: u32) -> Self {
        Self { kind, name, version, schema: PhantomData }
    }
}

impl<'de, S: Schema> DeserializeSeed<'de> for ValueSeed<S> {
    type Value = NamedValue<S>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<NamedValue<S>, D::Error> {
        match TextFormat::with_error::<D::Error>() {
            TextFormat::Json => from.deserialize_option(self),
            _ => self.read(from),
        }
    }
}

/// JSON writes a marker as `null`. If the marker has gained fields since, that stands for `{}`.
impl<'de, S: Schema> Visitor<'de> for ValueSeed<S> {
    type Value = NamedValue<S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value of `{}`", self.name)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<NamedValue<S>, D::Error> {
        self.read(from)
    }

    fn visit_none<E: Error>(self) -> Result<NamedValue<S>, E> {
        let no_fields = serde_json::Value::Object(serde_json::Map::new());
        match self.read(serde_json::Value::Null) {
            Err(error) if error.to_string().contains("null, expected struct ") => {
                forget_cause();
                self.read(no_fields)
            }
            outcome => outcome,
        }
        .map_err(E::custom)
    }
}

impl<S: Schema> ValueSeed<S> {
    fn read<'de, D: Deserializer<'de>>(&self, from: D) -> Result<NamedValue<S>, D::Error> {
        let (kind, name, version) = (self.kind, self.name.clone(), self.version);
        let guard = guard_for(&from, unknown_fields());
        let mut older = None;
        let value = match Catalogue::of::<S>().get(kind, &name).filter(|entry| entry.has_values()) {
            Some(entry) => {
                let member = Member::at(entry.position);
                let inspect = &mut |value: &dyn erased_serde::Serialize| {
                    let mut parts = Vec::new();
                    if version != member.version() && write_tagged(value, &mut parts).is_ok() {
                        older = Some(parts.into());
                    }
                };
                let parsed = member.parse_with_digest(version, from, &guard, inspect);
                Some(parsed.map_err(|error| raise(error.with_advice()))?)
            }
            None => IgnoredAny::deserialize(from).map(|_| None)?,
        };
        Ok(NamedValue {
            name,
            value,
            unwritten: guard.take_unwritten(),
            reading: guard.take_reading(),
            older,
        })
    }
}
