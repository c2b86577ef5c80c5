//! The workloads whose speed depends on whether components are split. The parent module supplies
//! the components, so this file is compiled once for each layout.

use ecs::prelude::*;
use harness::library::OURS;
use harness::{Contender, Workload, size};

use super::LAYOUT;
use super::components::*;

#[system]
fn inverting(matrix: &mut Matrix) {
    invert_often(matrix);
}

#[system]
fn tallying(counters: &mut Counters) {
    tally(counters);
}

#[system]
fn spawning(mut movers: Spawn<(Position, Velocity)>) {
    for index in 0..size::ENTITIES {
        movers.spawn(mover(index));
    }
}

#[system]
fn despawning(entity: Entity, _: With<Position>, mut doomed: Despawn) {
    doomed.despawn(entity);
}

schedule! { Spawning for Game { update: [spawning] } }
schedule! { Despawning for Game { update: [despawning] } }

pub fn contenders(workload: Workload) -> Vec<Contender> {
    let contender = match workload {
        Workload::HeavyCompute => {
            return one_system!(LAYOUT, inverting, size::MATRICES, [Matrix], Matrix);
        }
        Workload::OpaqueCall => {
            return one_system!(LAYOUT, tallying, size::ENTITIES, [Counters], Counters);
        }
        Workload::Commands => return crate::support::with_one_thread_twin(LAYOUT, commands),
        Workload::SimpleInsert => simple_insert(),
        Workload::HeapBytes => heap_bytes(),
        Workload::RandomGet => random_get(),
        Workload::Churn => churn(),
        _ => return Vec::new(),
    };
    vec![contender.variant(LAYOUT)]
}

fn positions(world: &mut World<Game>) -> u64 {
    checksum!(world, Position)
}

fn simple_insert() -> Contender {
    let body = body();
    let build = move || {
        let mut world = World::<Game>::new();
        world.spawn_batch((0..size::ENTITIES).map(|_| body));
        world
    };
    harness::build_and_drop(OURS, build, positions)
}

fn heap_bytes() -> Contender {
    let build = || {
        let mut world = World::<Game>::new();
        world.spawn_batch((0..size::MILLION).map(mover));
        world
    };
    harness::build_and_drop(OURS, build, positions)
}

fn random_get() -> Contender {
    let mut world = World::<Game>::new();
    let handles = Vec::from_iter(spawn_samples!(world, size::LARGE, [Position, Velocity]));
    harness::random_get(OURS, world, &handles, |world, handles| {
        handles.iter().map(|&entity| read(&world.get::<Position>(entity).unwrap())).sum()
    })
}

fn churn() -> Contender {
    harness::churn(
        OURS,
        World::<Game>::new(),
        |world, index| world.spawn(mover(index)),
        |world, entity| world.despawn(entity).unwrap(),
        positions,
    )
}

fn commands(threading: ecs::Threading) -> Contender {
    let (mut spawn_all, mut despawn_all) = (Spawning::new(), Despawning::new());
    let mut world = World::<Game>::new();
    world.set_threading(threading);
    Contender::reversible(
        OURS,
        world,
        move |world| spawn_all.run(world).unwrap(),
        move |world| despawn_all.run(world).unwrap(),
        positions,
    )
}
