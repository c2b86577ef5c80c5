//! One level of a relation's tree: its roots, or the sources of one entity.

use alloc::string::String;
use alloc::vec::Vec;
use core::iter::successors;

use serde::Serialize;

use super::value::ValueJson;
use super::window::window;
use crate::explorer::call::{Answer, QueryString};
use crate::explorer::members::MemberList;
use crate::explorer::scan::{ScanResult, Scans};
use crate::inspect::AnyMember;
use crate::save::MemberKind;
use crate::{Entity, Schema, World};

/// The longest cycle that is given a root. It bounds the work for each entity.
const LONGEST_CYCLE: usize = 1000;
const LONGEST_LABEL: usize = 80;

#[derive(Serialize)]
struct BranchJson {
    entity: Entity,
    label: Option<String>,
    components: Vec<&'static str>,
    children: usize,
    /// The data on the link to the parent.
    link: ValueJson,
}

pub fn tree<S: Schema>(
    world: &World<S>,
    members: &MemberList<S>,
    query: &QueryString,
    scans: &mut Scans,
) -> Answer {
    let relation = members.find(MemberKind::Relation, query.required("relation")?)?;
    let parent = query.entity("parent")?;
    let children =
        Vec::from_iter(parent.into_iter().flat_map(|parent| relation.sources(world, parent)));
    let found = match parent {
        Some(_) => ScanResult { entities: &children, progress: 1.0, is_partial: false },
        None => scans.advance(query.key(&["relation", "tick"]), world, |entity| {
            is_root(world, relation, entity)
        }),
    };
    window(world, query, found, |entity| {
        let held = || {
            members
                .of_kind(MemberKind::Component)
                .filter(|it| it.is_enabled(world, entity).is_some())
        };
        BranchJson {
            entity,
            label: held().find_map(|component| label(world, component, entity)),
            components: held().map(AnyMember::name).collect(),
            children: relation.sources(world, entity).count(),
            link: ValueJson::brief(
                parent.and_then(|parent| relation.link_value(world, entity, parent)),
            ),
        }
    })
}

/// A root has sources and no target. A cycle has no such entity, so its lowest handle stands in.
fn is_root<S: Schema>(world: &World<S>, relation: AnyMember<S>, entity: Entity) -> bool {
    if relation.sources(world, entity).next().is_none() {
        return false;
    }
    let up = |&entity: &Entity| relation.targets(world, entity).next();
    let Some(parent) = up(&entity) else { return true };
    successors(Some(parent), up).take(LONGEST_CYCLE).find(|&above| above <= entity) == Some(entity)
}

/// The text in a key, or in a component that is called a name.
fn label<S: Schema>(world: &World<S>, component: AnyMember<S>, entity: Entity) -> Option<String> {
    let is_name = component.name().ends_with("Name") || component.description()?.is_key();
    let value = is_name.then(|| component.value(world, entity))??;
    let (_, span) = value.fields().into_iter().next()?;
    let text = &value.text[span];
    let text: String = serde_json::from_str(text).unwrap_or_else(|_| text.into());
    Some(text.chars().take(LONGEST_LABEL).collect())
}
