//! flecs_ecs: bulk creation, cached queries, and its pipeline on one thread and on all.

use std::mem::swap;

use flecs_ecs::prelude::*;
use harness::{Contender, Value, Workload, size, variant};
use seq_macro::seq;

use crate::components::*;

const NAME: &str = "flecs_ecs";

macro_rules! spawn_columns {
    ($world:ident, $count:expr, $($Column:ident: $value:expr),+) => {
        $world.entity_bulk($count as u32)
            $(.set(&(0..$count).map($value).collect::<Vec<$Column>>()))+
            .build()
    };
}

/// A query must be dropped before its world, so it comes first in a contender's state.
macro_rules! each {
    ($world:ident, $Terms:ty, $Out:ident, $step:expr) => {{
        let query = $world.query::<$Terms>().set_cached().build();
        Contender::new(
            NAME,
            (query, $world),
            |(query, _)| query.each($step),
            |(_, world)| checksum::<$Out>(world),
        )
    }};
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, $held:tt,
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let world = World::new();
        spawn_samples!(world, $count, $held);
        vec![each!(world, (&mut $Out, $(&$In)?), $Out, |($out, $($in)?)| $step($out, $($in)?))]
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    match workload {
        Workload::SimpleInsert => vec![simple_insert!(World::new(), checksum::<Position>)],
        Workload::HeapBytes => vec![heap_bytes!(World::new(), checksum::<Position>)],
        Workload::FragIter => vec![frag_iter()],
        Workload::Schedule => {
            vec![schedule(on_all_threads()), schedule(World::new()).variant(variant::ONE_THREAD)]
        }
        Workload::HeavyCompute => vec![heavy_compute()],
        Workload::AddRemove => {
            vec![add_remove(World::new()), add_remove(with_sparse_b()).variant(variant::SPARSE)]
        }
        Workload::AddRemoveTable => vec![add_remove(World::new())],
        Workload::RandomGet => vec![random_get()],
        Workload::Churn => vec![churn()],
        Workload::ManySystems => vec![many_systems()],
        Workload::Commands => vec![commands()],
        _ => Vec::new(),
    }
}

fn checksum<T>(world: &mut World) -> u64
where
    T: Value + ComponentOrPairId<CastType = T>,
{
    let mut sum = 0_u64;
    world.each::<&T>(|value| sum = sum.wrapping_add(value.digest()));
    sum
}

fn on_all_threads() -> World {
    let world = World::new();
    world.set_threads(rayon::current_num_threads() as i32);
    world
}

fn with_sparse_b() -> World {
    let world = World::new();
    world.component::<B>().add_trait::<flecs::DontFragment>();
    world
}

fn progress(world: &mut World) {
    world.progress();
}

fn frag_iter() -> Contender {
    let world = World::new();
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Fragment~N, Shared]); });
    each!(world, &mut Shared, Shared, double)
}

fn schedule(world: World) -> Contender {
    harness::spawn_schedule_tables!(spawn_samples, world);
    world.system::<(&mut A, &mut B)>().par_each(|(a, b)| swap(&mut a.value, &mut b.value));
    world.system::<(&mut C, &mut D)>().par_each(|(c, d)| swap(&mut c.value, &mut d.value));
    world.system::<(&mut C, &mut E)>().par_each(|(c, e)| swap(&mut c.value, &mut e.value));
    Contender::new(NAME, world, progress, |world| checksum::<A>(world) ^ checksum::<C>(world))
}

fn heavy_compute() -> Contender {
    let world = on_all_threads();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    world.system::<&mut Matrix>().par_each(invert_often);
    Contender::new(NAME, world, progress, checksum::<Matrix>)
}

fn many_systems() -> Contender {
    let world = World::new();
    spawn_samples!(world, size::FEW, [Position, Velocity]);
    for number in 0..size::SYSTEMS {
        world
            .system::<(&mut Position, &Velocity)>()
            .each(move |(pos, vel)| nudge(pos, vel, number));
    }
    Contender::new(NAME, world, progress, checksum::<Position>)
}

fn add_remove(world: World) -> Contender {
    let entities = spawn_samples!(world, size::ENTITIES, [A]);
    harness::add_remove(
        NAME,
        world,
        entities,
        |world, entity| _ = world.entity_from_id(entity).set(ADDED),
        |world, entity| _ = world.entity_from_id(entity).remove(B::id()),
        |world| checksum::<A>(world) ^ checksum::<B>(world),
    )
}

fn random_get() -> Contender {
    let world = World::new();
    let handles = spawn_samples!(world, size::LARGE, [Position, Velocity]);
    harness::random_get(NAME, world, &handles, |world, handles| {
        handles.iter().map(|&entity| world.entity_from_id(entity).get::<&Position>(read)).sum()
    })
}

fn spawn_mover(world: &World, index: usize) -> Entity {
    let (pos, vel) = mover(index);
    world.entity().set(pos).set(vel).id()
}

fn churn() -> Contender {
    harness::churn(
        NAME,
        World::new(),
        |world, index| spawn_mover(world, index),
        |world, entity| world.entity_from_id(entity).destruct(),
        checksum::<Position>,
    )
}

fn commands() -> Contender {
    let world = World::new();
    let all = world.query::<&Position>().set_cached().build();
    world.component::<Velocity>();
    Contender::reversible(
        NAME,
        (all, world),
        |(_, world)| {
            world.defer(|| (0..size::ENTITIES).for_each(|index| _ = spawn_mover(world, index)))
        },
        |(all, world)| world.defer(|| all.each_entity(|entity, _| entity.destruct())),
        |(_, world)| checksum::<Position>(world),
    )
}
