//! The components of the entities that a merge spawns, remapped and checked.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::cell::Cell;

use super::dangling::DanglingHandles;
use super::handles::{HandleMap, StandIns};
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{DynamicBundle, KeyClaims, Schema, World};
use crate::save::{SaveError, Value};

/// A checked bundle for each entity to spawn, and the further handles that must be reserved.
/// `other_values` are the link data and the events that the merge brings.
pub fn validated_bundles<'a, S: Schema>(
    world: &mut World<S>,
    handles: &HandleMap<'_, S>,
    other_values: impl Iterator<Item = &'a Value<S>>,
) -> Result<(Vec<DynamicBundle<S>>, StandIns), Error> {
    let (mut dangling, mut bundles) = (DanglingHandles::default(), Vec::new());
    let is_dangling = |entity| handles.get(entity).is_none();
    for (_, record) in &handles.to_spawn {
        let has_dangling = Cell::new(false);
        let bundle = record.decode(Some(&|entity| {
            let mapping = handles.get(entity);
            has_dangling.set(has_dangling.get() || mapping.is_none());
            mapping.map_or(Entity::PLACEHOLDER, |mapping| mapping.new)
        }));
        if has_dangling.get() {
            record.iter().for_each(|(value, _)| dangling.note(value, is_dangling));
        }
        bundles.push(bundle);
    }
    other_values.for_each(|value| dangling.note(value, is_dangling));
    let apart = dangling.to_keep_apart(false);
    let (bundles, dead) = if apart.is_empty() {
        (bundles.into_iter().collect::<Result<_, _>>()?, StandIns::new())
    } else {
        drop(bundles);
        bundles_keeping_apart(world, handles, &apart)?
    };
    match validate(world, handles, &bundles) {
        Err(Error::DuplicateKey { .. }) if dangling.to_keep_apart(true) != apart => {
            let (bundles, dead) =
                bundles_keeping_apart(world, handles, &dangling.to_keep_apart(true))?;
            validate(world, handles, &bundles).map(|()| (bundles, dead))
        }
        verdict => verdict.map(|()| (bundles, dead)),
    }
}

fn bundles_keeping_apart<S: Schema>(
    world: &mut World<S>,
    handles: &HandleMap<'_, S>,
    apart: &BTreeSet<Entity>,
) -> Result<(Vec<DynamicBundle<S>>, StandIns), SaveError> {
    let taken = handles.to_spawn.len();
    let dead = world.allocator_mut().peek(taken + apart.len()).skip(taken);
    let dead: StandIns = apart.iter().copied().zip(dead).collect();
    let remap = |entity| handles.remap(entity, &dead);
    let bundles = handles.to_spawn.iter().map(|(_, record)| record.decode(Some(&remap)));
    Ok((bundles.collect::<Result<_, _>>()?, dead))
}

fn validate<S: Schema>(
    world: &mut World<S>,
    handles: &HandleMap<'_, S>,
    bundles: &[DynamicBundle<S>],
) -> Result<(), Error> {
    let mut claims = KeyClaims::default();
    bundles
        .iter()
        .zip(&handles.to_spawn)
        .try_for_each(|(bundle, (entity, _))| world.check_spawn(bundle, Some(*entity), &mut claims))
}
