//! shipyard: bulk addition, and views borrowed once a loop.
//!
//! It has no tables and no deferred commands.

use std::mem::swap;

use harness::{Contender, Value, Workload, size, sum_digests, variant};
use rayon::prelude::*;
use seq_macro::seq;
use shipyard::{
    AddComponent, Component, EntitiesViewMut, EntityId, Get, IntoIter, Remove, View, ViewMut, World,
};

use crate::components::*;

const NAME: &str = "shipyard";

/// Gives a closure written in a macro its argument type.
fn call<T>(value: impl Fn(usize) -> T, index: usize) -> T {
    value(index)
}

macro_rules! spawn_columns {
    ($world:ident, $count:expr, $($Column:ident: $value:expr),+) => {
        $world.bulk_add_entity((0..$count).map(|index| ($(call($value, index),)+)))
    };
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, $held:tt,
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let mut world = World::new();
        spawn_samples!(world, $count, $held);
        let system = |mut $out: ViewMut<$Out>, $($in: View<$In>)?| {
            // One view is iterated bare, which skips the join.
            #[allow(unused_parens)]
            (&mut $out $(, &$in)?).iter().for_each(|($out $(, $in)?)| $step($out, $($in)?));
        };
        vec![Contender::new(NAME, world, move |world| world.run(system), checksum::<$Out>)]
    }};
}

macro_rules! swap_system {
    ($Left:ident, $Right:ident) => {
        |mut left: ViewMut<$Left>, mut right: ViewMut<$Right>| {
            let pairs = (&mut left, &mut right).iter();
            pairs.for_each(|(left, right)| swap(&mut left.value, &mut right.value));
        }
    };
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    vec![match workload {
        Workload::SimpleInsert => simple_insert!(World::new(), checksum::<Position>),
        Workload::HeapBytes => heap_bytes!(World::new(), checksum::<Position>),
        Workload::FragIter => frag_iter(),
        Workload::Schedule => return schedule(),
        Workload::HeavyCompute => heavy_compute(),
        Workload::AddRemove => add_remove(),
        Workload::RandomGet => random_get(),
        Workload::Churn => churn(),
        Workload::ManySystems => many_systems(),
        _ => return Vec::new(),
    }]
}

fn checksum<T: Component + Value>(world: &mut World) -> u64 {
    sum_digests(world.borrow::<View<T>>().unwrap().as_slice())
}

fn run_workload(world: &mut World) {
    world.run_default_workload().unwrap();
}

fn frag_iter() -> Contender {
    let mut world = World::new();
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Fragment~N, Shared]); });
    let system = |mut shared: ViewMut<Shared>| (&mut shared).iter().for_each(double);
    Contender::new(NAME, world, move |world| world.run(system), checksum::<Shared>)
}

fn schedule() -> Vec<Contender> {
    let contender = |run: fn(&mut World)| {
        let mut world = World::new();
        harness::spawn_schedule_tables!(spawn_samples, world);
        let swaps = shipyard::Workload::new("swaps")
            .with_system(swap_system!(A, B))
            .with_system(swap_system!(C, D))
            .with_system(swap_system!(C, E));
        swaps.add_to_world(&world).unwrap();
        Contender::new(NAME, world, run, |world| checksum::<A>(world) ^ checksum::<C>(world))
    };
    let in_turn = |world: &mut World| {
        world.run(swap_system!(A, B));
        world.run(swap_system!(C, D));
        world.run(swap_system!(C, E));
    };
    vec![contender(run_workload), contender(in_turn).variant(variant::ONE_THREAD)]
}

/// Generic, because shipyard takes systems of one type to be the same system.
fn nudging<const NUMBER: usize>(mut pos: ViewMut<Position>, vel: View<Velocity>) {
    (&mut pos, &vel).iter().for_each(|(pos, vel)| nudge(pos, vel, NUMBER));
}

fn many_systems() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::FEW, [Position, Velocity]);
    let systems = shipyard::Workload::new("nudges");
    seq!(N in 0..100 { let systems = systems.with_system(nudging::<N>); });
    systems.add_to_world(&world).unwrap();
    Contender::new(NAME, world, run_workload, checksum::<Position>)
}

fn heavy_compute() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    let system = |mut matrices: ViewMut<Matrix>| (&mut matrices).par_iter().for_each(invert_often);
    Contender::new(NAME, world, move |world| world.run(system), checksum::<Matrix>)
}

fn add_remove() -> Contender {
    let mut world = World::new();
    let entities: Vec<EntityId> = spawn_samples!(world, size::ENTITIES, [A]).collect();
    Contender::reversible(
        NAME,
        (world, entities),
        |(world, entities)| {
            let mut added = world.borrow::<ViewMut<B>>().unwrap();
            entities.iter().for_each(|&entity| added.add_component_unchecked(entity, ADDED));
        },
        |(world, entities)| {
            let mut added = world.borrow::<ViewMut<B>>().unwrap();
            entities.iter().for_each(|&entity| _ = added.remove(entity));
        },
        |(world, _)| checksum::<A>(world) ^ checksum::<B>(world),
    )
}

fn random_get() -> Contender {
    let mut world = World::new();
    let handles: Vec<EntityId> = spawn_samples!(world, size::LARGE, [Position, Velocity]).collect();
    harness::random_get(NAME, world, &handles, |world, handles| {
        let positions = world.borrow::<View<Position>>().unwrap();
        handles.iter().map(|&entity| read(positions.get(entity).unwrap())).sum()
    })
}

fn churn() -> Contender {
    let spawn = |world: &mut World, handles: &mut Vec<EntityId>| {
        let views = world.borrow::<(EntitiesViewMut, ViewMut<Position>, ViewMut<Velocity>)>();
        let (mut entities, mut pos, mut vel) = views.unwrap();
        let add = |index| entities.add_entity((&mut pos, &mut vel), mover(index));
        handles.extend((0..size::ENTITIES).map(add));
    };
    let despawn = |world: &mut World, handles: &[EntityId]| {
        handles.iter().for_each(|&entity| _ = world.delete_entity(entity));
    };
    harness::churn_by_loop(NAME, World::new(), spawn, despawn, checksum::<Position>)
}
