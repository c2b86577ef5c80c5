//! legion: insertion by column, cached queries, and both sequential and parallel schedules.

use std::mem::swap;

use harness::{Contender, Value, Workload, size, sum_digests, variant};
use legion::systems::{CommandBuffer, ParallelRunnable};
use legion::{Entity, EntityStore, IntoQuery, IntoSoa, Resources, Schedule, SystemBuilder, World};
use rayon::prelude::*;
use seq_macro::seq;

use crate::components::*;

const NAME: &str = "legion";

macro_rules! spawn_columns {
    ($world:ident, $count:expr, $($Column:ident: $value:expr),+) => {
        $world.extend(($((0..$count).map($value).collect::<Vec<$Column>>(),)+).into_soa())
    };
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, $held:tt,
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let mut world = World::default();
        spawn_samples!(world, $count, $held);
        let mut query = <(&mut $Out, $(&$In)?)>::query();
        let run = move |world: &mut World| {
            query.for_each_mut(world, |($out, $($in)?)| $step($out, $($in)?));
        };
        vec![Contender::new(NAME, world, run, checksum::<$Out>)]
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    match workload {
        Workload::SimpleInsert => vec![simple_insert!(World::default(), checksum::<Position>)],
        Workload::HeapBytes => vec![heap_bytes!(World::default(), checksum::<Position>)],
        Workload::FragIter => vec![frag_iter()],
        Workload::Schedule => vec![schedule(true), schedule(false)],
        Workload::HeavyCompute => vec![heavy_compute()],
        Workload::AddRemove | Workload::AddRemoveTable => vec![add_remove()],
        Workload::RandomGet => vec![random_get()],
        Workload::Churn => vec![churn()],
        Workload::ManySystems => vec![many_systems(true), many_systems(false)],
        Workload::Commands => vec![commands()],
        _ => Vec::new(),
    }
}

fn checksum<T: Value>(world: &mut World) -> u64 {
    sum_digests(<&T>::query().iter(world))
}

fn frag_iter() -> Contender {
    let mut world = World::default();
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Fragment~N, Shared]); });
    let mut query = <&mut Shared>::query();
    Contender::new(NAME, world, move |world| query.for_each_mut(world, double), checksum::<Shared>)
}

/// A schedule under construction, for the thread pool or for the calling thread.
struct Systems {
    builder: legion::systems::Builder,
    parallel: bool,
}

impl Systems {
    fn new(parallel: bool) -> Self {
        Self { builder: Schedule::builder(), parallel }
    }

    fn add(&mut self, system: impl ParallelRunnable + 'static) {
        if self.parallel {
            self.builder.add_system(system);
        } else {
            self.builder.add_thread_local(system);
        }
    }

    fn contender(mut self, world: World, checksum: fn(&mut World) -> u64) -> Contender {
        let (mut schedule, mut resources) = (self.builder.build(), Resources::default());
        let run = move |world: &mut World| schedule.execute(world, &mut resources);
        let variant = if self.parallel { variant::DEFAULT } else { variant::ONE_THREAD };
        Contender::new(NAME, world, run, checksum).variant(variant)
    }
}

fn schedule(parallel: bool) -> Contender {
    macro_rules! swap_system {
        ($Left:ident, $Right:ident) => {
            SystemBuilder::new("swap").with_query(<(&mut $Left, &mut $Right)>::query()).build(
                |_, world, _, query| {
                    query.for_each_mut(world, |(left, right)| {
                        swap(&mut left.value, &mut right.value)
                    });
                },
            )
        };
    }
    let mut world = World::default();
    harness::spawn_schedule_tables!(spawn_samples, world);
    let mut systems = Systems::new(parallel);
    systems.add(swap_system!(A, B));
    systems.add(swap_system!(C, D));
    systems.add(swap_system!(C, E));
    systems.contender(world, |world| checksum::<A>(world) ^ checksum::<C>(world))
}

fn many_systems(parallel: bool) -> Contender {
    let mut world = World::default();
    spawn_samples!(world, size::FEW, [Position, Velocity]);
    let mut systems = Systems::new(parallel);
    for number in 0..size::SYSTEMS {
        let system = SystemBuilder::new("nudge").with_query(<(&mut Position, &Velocity)>::query());
        systems.add(system.build(move |_, world, _, query| {
            query.for_each_mut(world, |(pos, vel)| nudge(pos, vel, number));
        }));
    }
    systems.contender(world, checksum::<Position>)
}

fn heavy_compute() -> Contender {
    let mut world = World::default();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    let mut query = <&mut Matrix>::query();
    let run = move |world: &mut World| query.par_iter_mut(world).for_each(invert_often);
    Contender::new(NAME, world, run, checksum::<Matrix>)
}

fn add_remove() -> Contender {
    let mut world = World::default();
    let entities = spawn_samples!(world, size::ENTITIES, [A]).to_vec();
    harness::add_remove(
        NAME,
        world,
        entities,
        |world, entity| world.entry(entity).unwrap().add_component(ADDED),
        |world, entity| world.entry(entity).unwrap().remove_component::<B>(),
        |world| checksum::<A>(world) ^ checksum::<B>(world),
    )
}

fn random_get() -> Contender {
    let mut world = World::default();
    let handles = spawn_samples!(world, size::LARGE, [Position, Velocity]).to_vec();
    harness::random_get(NAME, world, &handles, |world, handles| {
        let get = |&entity| world.entry_ref(entity).unwrap().into_component::<Position>().unwrap();
        handles.iter().map(get).map(read).sum()
    })
}

fn churn() -> Contender {
    harness::churn(
        NAME,
        World::default(),
        |world, index| world.push(mover(index)),
        |world, entity| _ = world.remove(entity),
        checksum::<Position>,
    )
}

fn commands() -> Contender {
    let world = World::default();
    let commands = CommandBuffer::new(&world);
    let mut all = <(Entity, &Position)>::query();
    Contender::reversible(
        NAME,
        (world, commands, Resources::default()),
        |(world, commands, resources)| {
            commands.extend((0..size::ENTITIES).map(mover));
            commands.flush(world, resources);
        },
        move |(world, commands, resources)| {
            all.for_each(world, |(&entity, _)| commands.remove(entity));
            commands.flush(world, resources);
        },
        |(world, ..)| checksum::<Position>(world),
    )
}
