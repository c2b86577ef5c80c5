//! What must hold of a world whatever has happened to it.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;
use ecs::{Has, HasRelation};

use super::game::*;

/// The world agrees with itself, and goes on doing so when it is used in every way.
pub fn assert_healthy(world: &mut World<Game>, watch: &mut Watch) {
    assert_consistent(world);
    assert_watched(world, watch);
    let checksum = world.checksum().unwrap();
    let loaded = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!([&loaded, &world.clone()].map(|copy| copy.checksum().unwrap()), [checksum; 2]);

    let newcomer = world.try_spawn(everything(NUMBERS - 1)).unwrap();
    let first = world.view::<Entity>().iter().next().unwrap();
    world.link::<Likes>(first, newcomer).unwrap();
    world.insert(first, keyless(5)).unwrap();
    assert_eq!(world.remove::<Tracked>(first).unwrap().number(), 5);
    assert_consistent(world);
    assert_watched(world, watch);

    world.clear();
    assert_consistent(world);
    assert_watched(world, watch);
    assert_no_slot_is_lost(world);
}

fn assert_consistent(world: &World<Game>) {
    let all: Vec<_> = world.view::<Entity>().iter().collect();
    assert_eq!([all.len(), BTreeSet::from_iter(&all).len()], [world.len(); 2]);
    assert!(all.iter().all(|&entity| world.contains(entity)));
    values::<Tabled>(world);
    values::<Toggled>(world);
    values::<Sparse>(world);
    values::<Tracked>(world);
    values::<SparseTracked>(world);
    values::<Migrated>(world);
    assert!(world.view::<&Twins>().iter().all(|twins| twins.0 == twins.1));
    world.resource::<Treasure>().0.number();
    world.resource::<Trophy>().0.number();
    world.get_resource::<Window>().map(|window| window.0.number());

    let (keys, teams) = (values::<Key>(world), values::<Team>(world));
    for number in 0..NUMBERS {
        let holders = |of: &BTreeMap<Entity, u32>| -> Vec<_> {
            of.iter().filter(|(_, held)| **held == number).map(|(&entity, _)| entity).collect()
        };
        assert_eq!(Vec::from_iter(world.lookup::<Key>().get(&Key::of(number))), holders(&keys));
        let mut members = Vec::from_iter(world.lookup::<Team>().all(&Team::of(number)));
        members.sort();
        assert_eq!(members, holders(&teams));
    }
    links::<ChildOf>(world, &all);
    links::<Likes>(world, &all);
}

/// A component's values, which must be the same by query and by handle.
fn values<C: Holder>(world: &World<Game>) -> BTreeMap<Entity, u32>
where
    Game: Has<C>,
{
    let query = world.view::<(Entity, &C)>();
    let values: BTreeMap<_, _> = query.iter().map(|(me, value)| (me, value.number())).collect();
    assert_eq!(query.count(), values.len());
    for entity in world.view::<Entity>() {
        assert_eq!(world.get::<C>(entity).map(|it| it.number()), values.get(&entity).copied());
    }
    values
}

fn links<R: Relation>(world: &World<Game>, all: &[Entity])
where
    Game: HasRelation<R>,
{
    let links = world.links::<R>();
    let forwards = all.iter().flat_map(|&from| links.targets(from).map(move |to| (from, to)));
    let backwards = all.iter().flat_map(|&to| links.sources(to).map(move |from| (from, to)));
    let forwards = BTreeSet::from_iter(forwards);
    assert_eq!((forwards.len(), forwards), (links.len(), backwards.collect()));
}

/// The watcher has missed no change, and has been told of none that didn't happen.
fn assert_watched(world: &mut World<Game>, watch: &mut Watch) {
    // The first may report the events that didn't fit.
    watch.run(world).or_else(|_| watch.run(world)).unwrap();
    assert_eq!(world.resource::<Mirror>().0, values::<Tracked>(world));
}

/// An empty world gives out every index that it has used before any new one.
fn assert_no_slot_is_lost(world: &mut World<Game>) {
    let mut indices = BTreeSet::new();
    while world.view::<Entity>().iter().all(|entity| entity.generation() > 1) {
        indices.extend(world.spawn_batch([(); 32]).map(Entity::index));
    }
    let lost: Vec<_> = (0..indices.len() as u32).filter(|index| !indices.contains(index)).collect();
    assert_eq!(lost, [0; 0], "slots that are never used again");
}
