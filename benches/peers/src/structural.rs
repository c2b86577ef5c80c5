//! Adding and removing a component, in tables and in a sparse set.

use ecs::prelude::*;
use harness::library::OURS;
use harness::{Contender, Workload, size, sum_digests, variant};

use crate::components::{A, ADDED, B};

#[derive(Component)]
#[component(sparse)]
struct SparseB(B);

#[derive(Schema)]
#[schema(components(A, B, SparseB))]
struct Letters;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::AddRemove => vec![in_tables(), in_sparse_set().variant(variant::SPARSE)],
        Workload::AddRemoveTable => vec![in_tables()],
        _ => Vec::new(),
    }
}

fn add_remove(
    add: impl Fn(&mut World<Letters>, Entity) + 'static,
    remove: impl Fn(&mut World<Letters>, Entity) + 'static,
) -> Contender {
    let mut world = World::<Letters>::new();
    let entities = Vec::from_iter(spawn_samples!(world, size::ENTITIES, [A]));
    harness::add_remove(OURS, world, entities, add, remove, |world| {
        let sparse = Vec::from_iter(world.view::<&SparseB>().iter().map(|it| it.0));
        checksum!(world, A) ^ checksum!(world, B) ^ sum_digests(&sparse)
    })
}

fn in_tables() -> Contender {
    add_remove(
        |world, entity| world.insert(entity, ADDED).unwrap(),
        |world, entity| _ = world.remove::<B>(entity).unwrap(),
    )
}

fn in_sparse_set() -> Contender {
    add_remove(
        |world, entity| world.insert(entity, SparseB(ADDED)).unwrap(),
        |world, entity| _ = world.remove::<SparseB>(entity).unwrap(),
    )
}
