//! The structure of the readable form. These types are the format: see `docs/format.md`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::cause::raise;
use super::values::{COMPONENT, EVENT, RESOURCE, ValueMap};
use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::binary::check_format;
use crate::save::catalogue::Catalogue;
use crate::save::{FORMAT, Member, MemberKind, Outline, Record, SaveError, Scene, Unknown, Value};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Save", bound = "S: Schema", deny_unknown_fields)]
pub struct Document<S> {
    #[serde(default = "first_format", deserialize_with = "read_format")]
    format: u32,
    pub entities: Vec<SavedEntity<S>>,
    #[serde(default, deserialize_with = "read_links")]
    pub links: LinksByRelation,
    #[serde(default)]
    pub resources: ValueMap<S, RESOURCE>,
    #[serde(default)]
    pub events: Vec<ValueMap<S, EVENT>>,
    #[serde(default)]
    pub removals: Vec<ValueMap<S, COMPONENT>>,
    #[serde(default)]
    pub outline: Outline,
    #[serde(default)]
    pub checksums: BTreeMap<String, String>,
}

type LinksByRelation = BTreeMap<String, Vec<(Entity, Entity)>>;

/// Reads the links. A `BTreeMap`'s own `Deserialize` would drop the first links of a relation that
/// is named twice.
fn read_links<'de, D: Deserializer<'de>>(from: D) -> Result<LinksByRelation, D::Error> {
    struct LinksVisitor;

    impl<'de> Visitor<'de> for LinksVisitor {
        type Value = LinksByRelation;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map from the name of each relation to its links")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<LinksByRelation, A::Error> {
            let mut links = LinksByRelation::new();
            while let Some((relation, more)) = map.next_entry::<String, Vec<(Entity, Entity)>>()? {
                links.entry(relation).or_default().extend(more);
            }
            Ok(links)
        }
    }

    from.deserialize_map(LinksVisitor)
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
        let mut links = BTreeMap::<_, Vec<_>>::new();
        for (relation, source, target) in &scene.links {
            links.entry(relation.name().into()).or_default().push((*source, *target));
        }
        let queued = |are_events| {
            let is_wanted =
                move |value: &&Value<S>| (value.member().kind() == MemberKind::Event) == are_events;
            scene.queued.iter().filter(is_wanted).map(core::iter::once)
        };
        let mut document = Self {
            format: FORMAT,
            entities: scene.entities.iter().map(row).collect::<Result<_, SaveError>>()?,
            links,
            resources: ValueMap::new(&scene.resources)?,
            events: queued(true).map(ValueMap::new).collect::<Result<_, _>>()?,
            removals: queued(false).map(ValueMap::new).collect::<Result<_, _>>()?,
            outline: scene.outline.clone(),
            checksums: BTreeMap::new(),
        };
        document.write_checksums();
        Ok(document)
    }

    pub fn into_scene(self, unknown: Unknown) -> Result<Scene<S>, SaveError> {
        self.verify()?;
        let (catalogue, mut scene) = (Catalogue::of::<S>(), Scene::default());
        let ids = self.entities.iter().map(|row| row.id).filter(|&id| id != no_id());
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
        for (name, links) in self.links {
            match catalogue.get(MemberKind::Relation, &name).map(|entry| Member::at(entry.position))
            {
                Some(relation) => scene
                    .links
                    .extend(links.into_iter().map(|(source, target)| (relation, source, target))),
                None => catalogue.pass_over(MemberKind::Relation, &name, unknown)?,
            }
        }
        scene.resources = self.resources.known(unknown).collect::<Result<_, _>>()?;
        let events = self.events.into_iter().flat_map(|values| values.known(unknown));
        let removals = self.removals.into_iter().flat_map(|values| values.known(unknown));
        scene.queued = removals.chain(events).collect::<Result<_, _>>()?;
        scene.outline = self.outline;
        Ok(scene)
    }
}
