//! The components of one entity, as data.

use alloc::vec::Vec;
use core::fmt;

use super::catalogue::Catalogue;
use super::{Member, MemberKind, Value};
use crate::encoding::Guard;
use crate::entity::Entity;
use crate::error::Error;
use crate::error::SaveError;
use crate::raw::{DynamicBundle, HasRelation, KeyClaims, Relation, Schema, World};

/// A bundle that is put together at run time: at most one [`Value`] of each component of the
/// schema `S`, enabled or not. See [`Member`] for an example.
pub struct Record<S> {
    /// In the order of the schema.
    pub(super) parts: Vec<(Value<S>, bool)>,
}

impl<S> Record<S> {
    /// A record with no components.
    pub const fn new() -> Self {
        Self { parts: Vec::new() }
    }

    fn position(&self, member: Member<S>) -> Result<usize, usize> {
        self.parts.binary_search_by_key(&member.entry.position, |(value, _)| {
            value.member().entry.position
        })
    }

    /// Adds a component's value, enabled, and returns the one that it replaces.
    ///
    /// # Panics
    ///
    /// If it is the value of another kind of member.
    pub fn insert(&mut self, value: Value<S>) -> Option<Value<S>> {
        let member = value.member();
        assert!(member.kind() == MemberKind::Component, "`{member:?}` is not a component");
        match self.position(member) {
            Ok(at) => Some(core::mem::replace(&mut self.parts[at], (value, true)).0),
            Err(at) => {
                self.parts.insert(at, (value, true));
                None
            }
        }
    }

    /// Takes a component's value out.
    pub fn remove(&mut self, member: Member<S>) -> Option<Value<S>> {
        Some(self.parts.remove(self.position(member).ok()?).0)
    }

    /// A component's value, enabled or not.
    pub fn get(&self, member: Member<S>) -> Option<&Value<S>> {
        Some(&self.parts[self.position(member).ok()?].0)
    }

    /// Its values in the order of the schema, each with whether it is enabled.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Value<S>, bool)> {
        self.parts.iter().map(|(value, enabled)| (value, *enabled))
    }

    /// Disables a component. It returns false, and changes nothing, if the record lacks it or it
    /// has no `toggle`.
    #[must_use]
    pub fn disable(&mut self, member: Member<S>) -> bool {
        let can_toggle = member.entry.info.is_some_and(|info| info.toggle);
        self.position(member)
            .ok()
            .filter(|_| can_toggle)
            .map(|at| self.parts[at].1 = false)
            .is_some()
    }
}

impl<S: Schema> Record<S> {
    /// Its values, ready to go into a world. `remap` replaces each handle within them.
    pub(crate) fn decode(
        &self,
        remap: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result<DynamicBundle<S>, SaveError> {
        let mut bundle = DynamicBundle::with_capacity(self.parts.len());
        for (value, enabled) in self.iter() {
            let (entry, mut guard) = (value.member().entry, Guard::new(value.as_bytes().len()));
            if let Some(remap) = remap {
                guard = guard.remapping(remap);
            }
            bundle.set(
                entry.index,
                enabled,
                value.read(&guard, entry.component_codec().decode_one)?,
            );
        }
        Ok(bundle)
    }
}

impl<S: Schema> World<S> {
    /// The components of an entity that aren't transient, disabled ones too.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], or [`Error::Save`] for a value that can't be saved.
    pub fn record(&self, entity: Entity) -> Result<Record<S>, Error> {
        let storage = self.idle();
        let at =
            storage.slots().find(entity).ok_or(Error::NoSuchEntity { entity, component: None })?;
        let mut record = Record::new();
        for entry in Catalogue::of::<S>().saved(MemberKind::Component) {
            let store = storage.store(entry.index);
            let Some((table, row)) = store.find(store.info().sparse, at) else { continue };
            let value = storage.values(entry.index, table).only(row);
            let encode = entry.component_codec().encode;
            record.parts.push((
                Value::encoded(Member::at(entry.position), |to| encode(value, to))?,
                store.state(at) == Some(true),
            ));
        }
        Ok(record)
    }

    /// The data of one link, as [`Scene::link_values`](super::Scene::link_values) has it. It is
    /// `None` if the relation has no data, or is transient.
    ///
    /// # Errors
    ///
    /// As for [`unlink`](Self::unlink), or [`Error::Save`] for a value that can't be saved.
    pub fn record_link<R: Relation>(
        &self,
        source: Entity,
        target: Entity,
    ) -> Result<Option<Value<S>>, Error>
    where
        S: HasRelation<R>,
    {
        let (storage, entry) = (self.idle(), Catalogue::of::<S>().entry(false, S::INDEX));
        let id = storage.find_link(S::INDEX, [source, target])?;
        let Some(codec) = entry.link.filter(|_| entry.is_saved) else { return Ok(None) };
        let value = (codec.value)(storage, S::INDEX, id);
        Ok(Some(Value::encoded(Member::at(entry.position), |to| value.encode(to))?))
    }

    /// As [`try_spawn`](Self::try_spawn), for a record.
    ///
    /// # Errors
    ///
    /// As for `try_spawn`, or [`Error::Save`] if a value's `Deserialize` fails.
    pub fn spawn_record(&mut self, record: &Record<S>) -> Result<Entity, Error> {
        self.spawn_values(record.decode(None)?)
    }

    /// As [`insert`](Self::insert), for a record.
    ///
    /// # Errors
    ///
    /// As for `insert`, or [`Error::Save`] if a value's `Deserialize` fails.
    pub fn insert_record(&mut self, entity: Entity, record: &Record<S>) -> Result<(), Error> {
        if !self.contains(entity) {
            return Err(Error::NoSuchEntity { entity, component: None });
        }
        self.insert_values(entity, record.decode(None)?)
    }

    /// The entity that has this value of a key component.
    pub(crate) fn holder_of_key(&mut self, key: &Value<S>) -> Result<Option<Entity>, Error> {
        let record = Record { parts: alloc::vec![(key.clone(), true)] };
        let values = record.decode(None)?;
        Ok(match self.check_spawn(&values, None, &mut KeyClaims::default()) {
            Err(Error::DuplicateKey { holder, .. }) => holder,
            _ => None,
        })
    }
}

impl<S> Default for Record<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for Record<S> {
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone() }
    }
}

impl<S> PartialEq for Record<S> {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl<S> fmt::Debug for Record<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = |(value, enabled)| {
            fmt::from_fn(move |f| {
                write!(f, "{value:?}{}", if enabled { "" } else { " (disabled)" })
            })
        };
        f.debug_list().entries(self.iter().map(entry)).finish()
    }
}
