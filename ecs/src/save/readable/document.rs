//! The structure of the readable form. These types are the format: see `docs/reference/format.md`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize};

use super::cause::raise;
use super::links::LinkMap;
use super::values::{COMPONENT, EVENT, RELATION, RESOURCE, ValueMap};
use crate::encoding::StoredFieldSums;
use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::binary::{FORMAT, check_format};
use crate::save::boundary::Boundary;
use crate::save::catalogue::Catalogue;
use crate::save::{Member, MemberKind, Outline, Record, SaveError, Scene, Unknown};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Save", bound = "S: Schema", deny_unknown_fields)]
pub struct Document<S> {
    #[serde(default = "first_format", deserialize_with = "read_format")]
    format: u32,
    pub entities: Vec<SavedEntity<S>>,
    #[serde(default)]
    pub links: LinkMap<S>,
    #[serde(default)]
    pub resources: ValueMap<S, RESOURCE>,
    #[serde(default)]
    pub events: Vec<ValueMap<S, EVENT>>,
    #[serde(default)]
    pub removals: Vec<ValueMap<S, COMPONENT>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut_links: Vec<ValueMap<S, RELATION>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Boundary>,
    #[serde(default)]
    pub outline: Outline,
    #[serde(default)]
    pub checksums: BTreeMap<String, String>,
    #[serde(default)]
    pub field_checksums: BTreeMap<String, StoredFieldSums>,
}

fn first_format() -> u32 {
    1
}

fn read_format<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    let format = u32::deserialize(from)?;
    check_format(format).map(|()| format).map_err(raise)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Entity", bound = "S: Schema", deny_unknown_fields)]
pub struct SavedEntity<S> {
    #[serde(default = "no_id")]
    pub id: Entity,
    #[serde(default)]
    pub components: ValueMap<S, COMPONENT>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disabled: Vec<String>,
}

fn no_id() -> Entity {
    Entity::PLACEHOLDER
}

impl<S: Schema> Document<S> {
    pub fn new(scene: &Scene<S>) -> Result<Self, SaveError> {
        let row = |(id, record): &(Entity, Record<S>)| {
            let disabled = record.iter().filter(|(_, enabled)| !enabled);
            let disabled = disabled.map(|(value, _)| value.member().name().into()).collect();
            Ok(SavedEntity {
                id: *id,
                components: ValueMap::new(record.iter().map(|(value, _)| value))?,
                disabled,
            })
        };
        let queued = |kind| {
            scene
                .queued
                .iter()
                .filter(move |value| value.member().kind() == kind)
                .map(core::iter::once)
        };
        // A resource is queued only by mistake, which the list of removals then reports.
        let removals = queued(MemberKind::Component).chain(queued(MemberKind::Resource));
        let mut document = Self {
            format: FORMAT,
            entities: scene.entities.iter().map(row).collect::<Result<_, SaveError>>()?,
            links: LinkMap::new(scene)?,
            resources: ValueMap::new(&scene.resources)?,
            events: queued(MemberKind::Event).map(ValueMap::new).collect::<Result<_, _>>()?,
            removals: removals.map(ValueMap::new).collect::<Result<_, _>>()?,
            cut_links: queued(MemberKind::Relation).map(ValueMap::new).collect::<Result<_, _>>()?,
            boundary: scene.boundary.clone(),
            outline: scene.outline.clone(),
            checksums: BTreeMap::new(),
            field_checksums: BTreeMap::new(),
        };
        document.write_checksums()?;
        Ok(document)
    }

    pub fn into_scene(self, unknown: Unknown) -> Result<Scene<S>, SaveError> {
        self.verify()?;
        let (catalogue, mut scene) = (Catalogue::of::<S>(), Scene::default());
        let ids = self.entities.iter().map(|row| row.id).filter(|&id| id != no_id());
        let ids = ids.chain(self.boundary.iter().flat_map(|it| it.outside.iter().copied()));
        let mut next =
            ids.map(|id| u64::from(id.index()) + 1).fold(self.outline.slots.into(), u64::max);
        for SavedEntity { mut id, components, disabled } in self.entities {
            if id == no_id() {
                let fresh = u32::try_from(next).map_err(|_| {
                    SaveError::invalid("no index is left for an entity with no `id`")
                })?;
                (id, next) = (Entity::new(fresh, core::num::NonZeroU32::MIN), next + 1);
            }
            let mut record = Record::new();
            for value in components.known(unknown) {
                if let Some(other) = record.insert(value?) {
                    return Err(SaveError::invalid(format_args!(
                        "entity {id} has `{}` twice",
                        other.member().name()
                    )));
                }
            }
            for name in disabled {
                match catalogue.get(MemberKind::Component, &name) {
                    Some(entry) if record.disable(Member::at(entry.position)) => {}
                    Some(_) => return Err(SaveError::not_disabled(id, &name)),
                    None => catalogue.pass_over(MemberKind::Component, &name, unknown)?,
                }
            }
            scene.entities.push((id, record));
        }
        self.links.add_to(&mut scene, unknown)?;
        scene.resources = self.resources.known(unknown).collect::<Result<_, _>>()?;
        let events = self.events.into_iter().flat_map(|values| values.known(unknown));
        let removals = self.removals.into_iter().flat_map(|values| values.known(unknown));
        let cut_links = self.cut_links.into_iter().flat_map(|values| values.known(unknown));
        scene.queued = removals.chain(cut_links).chain(events).collect::<Result<_, _>>()?;
        (scene.boundary, scene.outline) = (self.boundary, self.outline);
        Ok(scene)
    }
}
