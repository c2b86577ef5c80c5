//! The baseline: the world that a connection last loaded or saved. A save writes only what differs
//! from the baseline.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;

use hashbrown::HashMap;

use super::table::ValueState;
use crate::Entity;
use crate::save::{Member, Record, Value};

pub type StoredLink<S> = (Member<S>, Entity, Entity);

/// The values of the links that have data, as a scene has them.
pub type LinkValueMap<S> = std::collections::HashMap<StoredLink<S>, Value<S>>;

/// The `id` and the `position` of an entity's row.
#[derive(Clone, Copy)]
pub struct RowRef {
    pub id: i64,
    /// `None` until the row has both a position and a handle.
    pub position: Option<i64>,
}

pub struct Baseline<S> {
    pub entities: HashMap<Entity, (RowRef, Record<S>)>,
    /// The handle of the entity with each `id`. The map is built when it is first needed.
    pub handles: OnceCell<HashMap<i64, Entity>>,
    /// Each link, with the `position` of its row.
    pub links: HashMap<StoredLink<S>, Option<i64>>,
    pub link_values: LinkValueMap<S>,
    pub resources: HashMap<Member<S>, Value<S>>,
    pub queued: Vec<Value<S>>,
    pub outline: String,
    /// How many saves the database had been through.
    pub saves: i64,
    /// SQLite's count of other connections' commits, as of when the rows last equalled this
    /// baseline. `None` if the rows may hold edits that the baseline lacks.
    pub data_version: Option<i64>,
}

impl<S> Baseline<S> {
    /// The entity that is stored under an `id`. `hint` is the handle in that row, which spares
    /// building the map if it is right.
    pub fn entity(&self, id: i64, hint: Option<Entity>) -> Option<Entity> {
        let is_right = |hint: &Entity| self.entities.get(hint).is_some_and(|it| it.0.id == id);
        let by_id = || self.entities.iter().map(|(entity, it)| (it.0.id, *entity)).collect();
        hint.filter(is_right).or_else(|| self.handles.get_or_init(by_id).get(&id).copied())
    }
}

impl<S> Default for Baseline<S> {
    fn default() -> Self {
        let (entities, links, resources, queued, outline, saves, data_version) = Default::default();
        let (handles, link_values) = Default::default();
        Self {
            entities,
            handles,
            links,
            link_values,
            resources,
            queued,
            outline,
            saves,
            data_version,
        }
    }
}

pub fn value_state<S>(record: &Record<S>, member: Member<S>) -> Option<ValueState<'_, S>> {
    record.iter().find(|(value, _)| value.member() == member)
}

pub fn is_same<S>(one: Option<ValueState<'_, S>>, other: Option<ValueState<'_, S>>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.1 == other.1 && one.0.is_equivalent(other.0),
        _ => one.is_none() && other.is_none(),
    }
}
