//! The table of entities, and one entity in full.

use alloc::vec::Vec;

use serde::Serialize;

use super::value::ValueJson;
use super::window::window;
use crate::explorer::call::{Answer, ApiError, QueryString, json, parse_handle};
use crate::explorer::members::MemberList;
use crate::explorer::scan::Scans;
use crate::explorer::search::RowTest;
use crate::inspect::{AnyMember, ValueText};
use crate::save::MemberKind;
use crate::{Entity, Schema, World};

/// The most links that are listed at each end of a relation, in a row and for one entity.
const BRIEF_LINKS: usize = 8;
const FULL_LINKS: usize = 100;

#[derive(Serialize)]
struct EntityJson {
    entity: Entity,
    components: Vec<ComponentJson>,
    links: Vec<RelationJson>,
}

#[derive(Serialize)]
struct ComponentJson {
    name: &'static str,
    enabled: bool,
    #[serde(flatten)]
    value: ValueJson,
}

#[derive(Serialize)]
struct RelationJson {
    name: &'static str,
    targets: Vec<LinkJson>,
    sources: Vec<LinkJson>,
    /// Whether an end has more links than are listed.
    cut: bool,
}

#[derive(Serialize)]
struct LinkJson {
    entity: Entity,
    #[serde(flatten)]
    value: ValueJson,
}

pub fn entities<S: Schema>(
    world: &World<S>,
    members: &MemberList<S>,
    query: &QueryString,
    scans: &mut Scans,
) -> Answer {
    let test = RowTest::parse(members, query)?;
    let key = query.key(&["with", "without", "search", "tick"]);
    let found = scans.advance(key, world, |entity| test.passes(world, entity));
    window(world, query, found, |entity| {
        describe(world, members, entity, BRIEF_LINKS, ValueJson::brief)
    })
}

pub fn entity<S: Schema>(world: &World<S>, members: &MemberList<S>, query: &QueryString) -> Answer {
    let entity = parse_handle(query.required("entity")?)?;
    if !world.contains(entity) {
        return Err(ApiError::not_found(format_args!("entity {entity} does not exist")));
    }
    json(describe(world, members, entity, FULL_LINKS, ValueJson::full))
}

fn describe<S: Schema>(
    world: &World<S>,
    members: &MemberList<S>,
    entity: Entity,
    most_links: usize,
    show: fn(Option<ValueText>) -> ValueJson,
) -> EntityJson {
    let component = |member: AnyMember<S>| {
        let enabled = member.is_enabled(world, entity)?;
        Some(ComponentJson {
            name: member.name(),
            enabled,
            value: show(member.value(world, entity)),
        })
    };
    let relation = |member: AnyMember<S>| {
        let (mut targets, mut sources) =
            (member.targets(world, entity), member.sources(world, entity));
        let link = |entity, source, target| LinkJson {
            entity,
            value: show(member.link_value(world, source, target)),
        };
        let listed = RelationJson {
            name: member.name(),
            targets: targets.by_ref().take(most_links).map(|to| link(to, entity, to)).collect(),
            sources: sources
                .by_ref()
                .take(most_links)
                .map(|from| link(from, from, entity))
                .collect(),
            cut: targets.chain(sources).next().is_some(),
        };
        (!listed.targets.is_empty() || !listed.sources.is_empty()).then_some(listed)
    };
    EntityJson {
        entity,
        components: members.of_kind(MemberKind::Component).filter_map(component).collect(),
        links: members.of_kind(MemberKind::Relation).filter_map(relation).collect(),
    }
}
