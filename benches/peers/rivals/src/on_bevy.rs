//! bevy_ecs: contiguous slices without change detection, and both executors.

use std::mem::swap;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use harness::{Contender, Value, Workload, size, sum_digests, variant};
use seq_macro::seq;

use crate::components::*;

const NAME: &str = "bevy_ecs";

macro_rules! spawn_samples {
    ($world:ident, $count:expr, [$($held:ident),+]) => {
        $world.spawn_batch((0..$count).map(|index| ($($held::sample(index),)+)))
    };
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, $held:tt,
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let mut world = World::new();
        spawn_samples!(world, $count, $held);
        let mut query = world.query::<(&mut $Out, $(&$In)?)>();
        let run = move |world: &mut World| {
            for (mut $out, $($in)?) in query.contiguous_iter_mut(world).unwrap() {
                over_slices!($step, $out.bypass_change_detection() $(, $in)?);
            }
        };
        vec![Contender::new(NAME, world, run, checksum::<$Out>)]
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut contenders = fastest_paths(workload);
    if workload == Workload::SimpleIter {
        contenders.push(query_loop());
    }
    contenders
}

fn fastest_paths(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    match workload {
        Workload::SimpleInsert => vec![batch(size::ENTITIES, {
            let body = body();
            move |_| body
        })],
        Workload::HeapBytes => vec![batch(size::MILLION, mover)],
        Workload::FragIter => vec![frag_iter()],
        Workload::Schedule => on_both_executors(swaps, swapped),
        Workload::HeavyCompute => vec![heavy_compute()],
        Workload::AddRemove => {
            vec![add_remove(SparseB(ADDED), |it| &it.0).variant(variant::SPARSE)]
        }
        Workload::AddRemoveTable => vec![add_remove(ADDED, |it| it)],
        Workload::RandomGet => vec![random_get()],
        Workload::Churn => vec![churn()],
        Workload::ManySystems => on_both_executors(many_systems, checksum::<Position>),
        Workload::Commands => vec![commands()],
        _ => Vec::new(),
    }
}

fn checksum<T: Component + Value>(world: &mut World) -> u64 {
    sum_digests(world.query::<&T>().iter(world))
}

fn swapped(world: &mut World) -> u64 {
    checksum::<A>(world) ^ checksum::<C>(world)
}

/// What most bevy_ecs programs write: the yardstick for unoptimised builds.
fn query_loop() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::ENTITIES, [Matrix, Position, Rotation, Velocity]);
    let mut query = world.query::<(&mut Position, &Velocity)>();
    let run = move |world: &mut World| {
        for (mut pos, vel) in query.iter_mut(world) {
            advance(&mut pos, vel);
        }
    };
    Contender::new(NAME, world, run, checksum::<Position>).variant(variant::QUERY_LOOP)
}

fn batch<Row>(count: usize, row: impl Fn(usize) -> Row + 'static) -> Contender
where
    Row: Bundle<Effect: bevy_ecs::bundle::NoBundleEffect>,
{
    let build = move || {
        let mut world = World::new();
        world.spawn_batch((0..count).map(&row));
        world
    };
    harness::build_and_drop(NAME, build, checksum::<Position>)
}

fn frag_iter() -> Contender {
    let mut world = World::new();
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Fragment~N, Shared]); });
    let mut query = world.query::<&mut Shared>();
    let run = move |world: &mut World| {
        for mut table in query.contiguous_iter_mut(world).unwrap() {
            table.bypass_change_detection().iter_mut().for_each(double);
        }
    };
    Contender::new(NAME, world, run, checksum::<Shared>)
}

fn on_both_executors(
    set_up: fn(&mut World, &mut Schedule),
    checksum: fn(&mut World) -> u64,
) -> Vec<Contender> {
    let (mut parallel, mut serial) = (Schedule::default(), Schedule::default());
    parallel.set_executor(MultiThreadedExecutor::new());
    serial.set_executor(SingleThreadedExecutor::new());
    let contender = |mut schedule: Schedule| {
        let mut world = World::new();
        set_up(&mut world, &mut schedule);
        Contender::new(NAME, world, move |world| schedule.run(world), checksum)
    };
    vec![contender(parallel), contender(serial).variant(variant::ONE_THREAD)]
}

fn swaps(world: &mut World, schedule: &mut Schedule) {
    macro_rules! swap_system {
        ($Left:ident, $Right:ident) => {
            |mut query: Query<(&mut $Left, &mut $Right)>| {
                for (mut left, mut right) in query.contiguous_iter_mut().unwrap() {
                    let left = left.bypass_change_detection().iter_mut();
                    for (left, right) in left.zip(right.bypass_change_detection()) {
                        swap(&mut left.value, &mut right.value);
                    }
                }
            }
        };
    }
    harness::spawn_schedule_tables!(spawn_samples, world);
    schedule.add_systems((swap_system!(A, B), swap_system!(C, D), swap_system!(C, E)));
}

fn many_systems(world: &mut World, schedule: &mut Schedule) {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Turn(usize);

    spawn_samples!(world, size::FEW, [Position, Velocity]);
    for number in 0..size::SYSTEMS {
        let system = move |mut query: Query<(&mut Position, &Velocity)>| {
            for (mut pos, vel) in query.contiguous_iter_mut().unwrap() {
                for (pos, vel) in pos.bypass_change_detection().iter_mut().zip(vel) {
                    nudge(pos, vel, number);
                }
            }
        };
        schedule.add_systems(system.in_set(Turn(number)).before(Turn(number + 1)));
    }
}

fn heavy_compute() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    let mut query = world.query::<&mut Matrix>();
    let run = move |world: &mut World| {
        let matrices = query.par_iter_mut(world);
        matrices.for_each(|mut matrix| invert_often(matrix.bypass_change_detection()));
    };
    Contender::new(NAME, world, run, checksum::<Matrix>)
}

#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
struct SparseB(B);

fn add_remove<Added>(added: Added, value: fn(&Added) -> &B) -> Contender
where
    Added: Component + Copy,
{
    let mut world = World::new();
    let entities: Vec<Entity> = spawn_samples!(world, size::ENTITIES, [A]).collect();
    Contender::reversible(
        NAME,
        (world, entities),
        move |(world, entities)| world.insert_batch(entities.iter().map(|&entity| (entity, added))),
        |(world, entities)| {
            for &entity in entities.iter() {
                world.entity_mut(entity).remove::<Added>();
            }
            world.clear_trackers();
        },
        move |(world, _)| {
            checksum::<A>(world) ^ sum_digests(world.query::<&Added>().iter(world).map(value))
        },
    )
}

fn random_get() -> Contender {
    let mut world = World::new();
    let handles: Vec<Entity> = spawn_samples!(world, size::LARGE, [Position, Velocity]).collect();
    let mut state = world.query::<&Position>();
    harness::random_get(NAME, world, &handles, move |world, handles| {
        let query = state.query(world);
        handles.iter().map(|&entity| read(query.get(entity).unwrap())).sum()
    })
}

fn churn() -> Contender {
    harness::churn_by_loop(
        NAME,
        World::new(),
        |world, handles| {
            handles.extend((0..size::ENTITIES).map(|index| world.spawn(mover(index)).id()))
        },
        |world, handles| {
            for &entity in handles {
                world.despawn(entity);
            }
            world.clear_trackers();
        },
        checksum::<Position>,
    )
}

fn commands() -> Contender {
    let (mut spawning, mut despawning) = (Schedule::default(), Schedule::default());
    spawning.set_executor(SingleThreadedExecutor::new());
    spawning.add_systems(|mut commands: Commands| {
        commands.spawn_batch((0..size::ENTITIES).map(mover));
    });
    despawning.set_executor(SingleThreadedExecutor::new());
    despawning.add_systems(|mut commands: Commands, all: Query<Entity, With<Position>>| {
        all.iter().for_each(|entity| commands.entity(entity).despawn());
    });
    Contender::reversible(
        NAME,
        World::new(),
        move |world| spawning.run(world),
        move |world| {
            despawning.run(world);
            world.clear_trackers();
        },
        checksum::<Position>,
    )
}
