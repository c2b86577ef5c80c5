//! Values under the names and versions of their members.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cause::raise;
use crate::encoding::Guard;
use crate::raw::Schema;
use crate::save::catalogue::Catalogue;
use crate::save::member::guard_for;
use crate::save::{Member, MemberKind, SaveError, Unknown, Value};

pub const COMPONENT: usize = MemberKind::Component as usize;
pub const RESOURCE: usize = MemberKind::Resource as usize;
pub const EVENT: usize = MemberKind::Event as usize;
const KINDS: [MemberKind; 4] =
    [MemberKind::Component, MemberKind::Relation, MemberKind::Resource, MemberKind::Event];

/// A map from the names of members of one kind to their values.
pub struct ValueMap<S, const KIND: usize>(pub Vec<NamedValue<S>>);

pub struct NamedValue<S> {
    /// The member's name as the save spells it, without the version.
    pub name: String,
    /// The value, and its digest before any migration. `None` if the schema saves no such member.
    pub value: Option<(Value<S>, u64)>,
    /// The fields that the save left out: see [`Guard::take_unwritten`].
    pub unwritten: Vec<&'static str>,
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
            Ok(NamedValue {
                name: name.into(),
                value: Some(value.recoded(&Guard::new(value.as_bytes().len()))?),
                unwritten: Vec::new(),
            })
        };
        values.into_iter().map(named).collect::<Result<_, _>>().map(Self)
    }

    pub fn known(self, unknown: Unknown) -> impl Iterator<Item = Result<Value<S>, SaveError>> {
        self.0.into_iter().filter_map(move |NamedValue { name, value, .. }| match value {
            Some((value, _)) => Some(Ok(value)),
            None => Catalogue::of::<S>().pass_over(KINDS[KIND], &name, unknown).err().map(Err),
        })
    }
}

impl<S, const KIND: usize> Serialize for ValueMap<S, KIND> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        to.collect_map(self.0.iter().filter_map(|NamedValue { name, value, .. }| {
            let (value, _) = value.as_ref()?;
            let version = value.member().version();
            Some((
                if version == 1 && !name.contains('@') {
                    name.clone()
                } else {
                    format!("{name}@{version}")
                },
                value,
            ))
        }))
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
        while let Some(mut name) = map.next_key::<String>()? {
            let versioned = name
                .rsplit_once('@')
                .and_then(|(name, version)| Some((name.len(), version.parse().ok()?)));
            let (length, version) = versioned.unwrap_or((name.len(), 1));
            name.truncate(length);
            let mut named = NamedValue { name, value: None, unwritten: Vec::new() };
            match Catalogue::of::<S>().get(KINDS[KIND], &named.name) {
                Some(entry) => map.next_value_seed(MemberSeed(
                    Member::at(entry.position),
                    version,
                    &mut named,
                ))?,
                None => map.next_value().map(|IgnoredAny| ())?,
            }
            self.0.push(named);
        }
        Ok(self)
    }
}

/// Reads a member's value of some version into a [`NamedValue`].
struct MemberSeed<'a, S>(Member<S>, u32, &'a mut NamedValue<S>);

impl<'de, S> DeserializeSeed<'de> for MemberSeed<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let (Self(member, version, named), guard) = (self, guard_for(&from));
        named.value = Some(member.parse_with_digest(version, from, &guard).map_err(raise)?);
        named.unwritten = guard.take_unwritten();
        Ok(())
    }
}
