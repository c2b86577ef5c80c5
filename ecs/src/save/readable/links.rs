//! The links in the readable form. Each is its source, its target and, with data, its value.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values::{NamedValue, ValueSeed, key_of, split_key};
use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::catalogue::Catalogue;
use crate::save::{Member, MemberKind, SaveError, Scene, Unknown};

/// The links of each relation, by its key as the save spells it.
pub struct LinkMap<S>(pub BTreeMap<String, Vec<SavedLink<S>>>);

pub struct SavedLink<S> {
    pub ends: (Entity, Entity),
    pub value: Option<NamedValue<S>>,
}

impl<S> Default for LinkMap<S> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<S> LinkMap<S> {
    pub fn ends(&self) -> BTreeMap<&str, Vec<(Entity, Entity)>> {
        self.0
            .iter()
            .map(|(key, links)| (&**key, links.iter().map(|it| it.ends).collect()))
            .collect()
    }

    /// The ends and the value of each link that has one.
    pub fn values(&self) -> impl Iterator<Item = ((Entity, Entity), &NamedValue<S>)> {
        self.0.values().flatten().filter_map(|link| Some((link.ends, link.value.as_ref()?)))
    }
}

impl<S: Schema> LinkMap<S> {
    pub fn new(scene: &Scene<S>) -> Result<Self, SaveError> {
        let mut map = Self::default();
        for link @ &(relation, source, target) in &scene.links {
            let value = scene.value_of(link)?.map(NamedValue::new).transpose()?;
            let key =
                if relation.entry.has_values() { key_of(relation) } else { relation.name().into() };
            map.0.entry(key).or_default().push(SavedLink { ends: (source, target), value });
        }
        Ok(map)
    }

    pub fn add_to(self, scene: &mut Scene<S>, unknown: Unknown) -> Result<(), SaveError> {
        let catalogue = Catalogue::of::<S>();
        for (key, links) in self.0 {
            let (name, _) = name_and_version::<S>(&key);
            let Some(entry) = catalogue.get(MemberKind::Relation, name) else {
                catalogue.pass_over(MemberKind::Relation, name, unknown)?;
                continue;
            };
            for SavedLink { ends: (source, target), value } in links {
                let link = (Member::at(entry.position), source, target);
                match value.map(|named| named.value) {
                    Some(Some((value, _))) => drop(scene.link_values.insert(link, value)),
                    Some(None) => entry.pass_over_values(unknown)?,
                    None => {}
                }
                scene.links.push(link);
            }
        }
        Ok(())
    }
}

/// The key of a relation without data is its name alone, even if that has an `@`.
fn name_and_version<S: Schema>(key: &str) -> (&str, u32) {
    let whole = Catalogue::of::<S>().get(MemberKind::Relation, key);
    if whole.is_some_and(|entry| !entry.has_values()) { (key, 1) } else { split_key(key) }
}

impl<S> Serialize for LinkMap<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        self.0.serialize(to)
    }
}

impl<S> Serialize for SavedLink<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        match self.value.as_ref().and_then(|named| named.value.as_ref()) {
            Some((value, _)) => (self.ends.0, self.ends.1, value).serialize(to),
            None => self.ends.serialize(to),
        }
    }
}

impl<'de, S: Schema> Deserialize<'de> for LinkMap<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de, S: Schema> Visitor<'de> for LinkMap<S> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from the name of each relation to its links")
    }

    /// A relation that is named twice keeps both lists.
    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let (name, version) = name_and_version::<S>(&key);
            let more = map.next_value_seed(LinkListSeed(LinkSeed(name, version, PhantomData)))?;
            self.0.entry(key).or_default().extend(more);
        }
        Ok(self)
    }
}

/// Reads the links of one relation.
struct LinkListSeed<'a, S>(LinkSeed<'a, S>);

/// Reads one link of the relation with this name, whose values are at this version.
struct LinkSeed<'a, S>(&'a str, u32, PhantomData<S>);

impl<'de, S: Schema> DeserializeSeed<'de> for LinkListSeed<'_, S> {
    type Value = Vec<SavedLink<S>>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de, S: Schema> Visitor<'de> for LinkListSeed<'_, S> {
    type Value = Vec<SavedLink<S>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of the links of `{}`", self.0.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| list.next_element_seed(&self.0).transpose()).collect()
    }
}

impl<'de, S: Schema> DeserializeSeed<'de> for &LinkSeed<'_, S> {
    type Value = SavedLink<S>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<SavedLink<S>, D::Error> {
        let entry = Catalogue::of::<S>().get(MemberKind::Relation, self.0);
        from.deserialize_tuple(2 + usize::from(entry.is_some_and(|it| it.has_values())), self)
    }
}

impl<'de, S: Schema> Visitor<'de> for &LinkSeed<'_, S> {
    type Value = SavedLink<S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a link of `{}`: a source, a target and, if it has data, a value", self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<SavedLink<S>, A::Error> {
        let mut end = |at| parts.next_element()?.ok_or_else(|| Error::invalid_length(at, &self));
        let ends = (end(0)?, end(1)?);
        let seed = ValueSeed::new(MemberKind::Relation, self.0.into(), self.1);
        let value = parts.next_element_seed(seed)?;
        if value.is_some() && parts.next_element::<IgnoredAny>()?.is_some() {
            return Err(Error::invalid_length(4, &self));
        }
        Ok(SavedLink { ends, value })
    }
}
