//! hecs: column batches, prepared queries and views. It has no scheduler, so systems are calls.

mod single_loop;

use std::mem::swap;

use harness::{Contender, Workload, size};
use hecs::{ColumnBatchType, CommandBuffer, Entity, PreparedQuery, World};
use rayon::prelude::*;
use seq_macro::seq;

use crate::components::*;
use single_loop::{NAME, checksum};

/// Spawns entities whose components come from one function of the index for each column.
macro_rules! spawn_columns {
    ($world:ident, $count:expr, $($Column:ident: $value:expr),+) => {{
        let mut columns = ColumnBatchType::new();
        $(columns.add::<$Column>();)+
        let batch = columns.into_batch($count as u32);
        $({
            let mut writer = batch.writer::<$Column>().unwrap();
            for value in (0..$count).map($value) {
                // The batch has room for exactly this many, and `build` checks that it is full.
                let _ = writer.push(value);
            }
        })+
        $world.spawn_column_batch(batch.build().unwrap())
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    vec![match workload {
        Workload::SimpleInsert => simple_insert!(World::new(), checksum::<Position>),
        Workload::HeapBytes => heap_bytes!(World::new(), checksum::<Position>),
        Workload::FragIter => frag_iter(),
        Workload::Schedule => schedule(),
        Workload::HeavyCompute => heavy_compute(),
        Workload::AddRemove | Workload::AddRemoveTable => add_remove(),
        Workload::RandomGet => random_get(),
        Workload::Churn => churn(),
        Workload::ManySystems => many_systems(),
        Workload::Commands => commands(),
        _ => return Vec::from_iter(single_loop::contender(workload)),
    }]
}

fn frag_iter() -> Contender {
    let mut world = World::new();
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Fragment~N, Shared]); });
    let mut query = PreparedQuery::<&mut Shared>::new();
    Contender::new(
        NAME,
        world,
        move |world| query.query_mut(world).for_each(double),
        checksum::<Shared>,
    )
}

fn schedule() -> Contender {
    let mut world = World::new();
    harness::spawn_schedule_tables!(spawn_samples, world);
    let mut ab = PreparedQuery::<(&mut A, &mut B)>::new();
    let mut cd = PreparedQuery::<(&mut C, &mut D)>::new();
    let mut ce = PreparedQuery::<(&mut C, &mut E)>::new();
    let run = move |world: &mut World| {
        ab.query_mut(world).for_each(|(a, b)| swap(&mut a.value, &mut b.value));
        cd.query_mut(world).for_each(|(c, d)| swap(&mut c.value, &mut d.value));
        ce.query_mut(world).for_each(|(c, e)| swap(&mut c.value, &mut e.value));
    };
    Contender::new(NAME, world, run, |world| checksum::<A>(world) ^ checksum::<C>(world))
}

fn heavy_compute() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    let run = |world: &mut World| {
        let batches = world.query_mut::<&mut Matrix>().into_iter_batched(16);
        batches.par_bridge().for_each(|batch| batch.for_each(invert_often));
    };
    Contender::new(NAME, world, run, checksum::<Matrix>)
}

fn add_remove() -> Contender {
    let mut world = World::new();
    let entities: Vec<Entity> = spawn_samples!(world, size::ENTITIES, [A]).collect();
    harness::add_remove(
        NAME,
        world,
        entities,
        |world, entity| world.insert_one(entity, ADDED).unwrap(),
        |world, entity| _ = world.remove_one::<B>(entity).unwrap(),
        |world| checksum::<A>(world) ^ checksum::<B>(world),
    )
}

fn random_get() -> Contender {
    let mut world = World::new();
    let handles: Vec<Entity> = spawn_samples!(world, size::LARGE, [Position, Velocity]).collect();
    let mut query = PreparedQuery::<&Position>::new();
    harness::random_get(NAME, world, &handles, move |world, handles| {
        let view = query.view_mut(world);
        handles.iter().map(|&entity| read(view.get(entity).unwrap())).sum()
    })
}

fn churn() -> Contender {
    harness::churn(
        NAME,
        World::new(),
        |world, index| world.spawn(mover(index)),
        |world, entity| world.despawn(entity).unwrap(),
        checksum::<Position>,
    )
}

fn many_systems() -> Contender {
    let mut world = World::new();
    spawn_samples!(world, size::FEW, [Position, Velocity]);
    let mut query = PreparedQuery::<(&mut Position, &Velocity)>::new();
    let run = move |world: &mut World| {
        for number in 0..size::SYSTEMS {
            query.query_mut(world).for_each(|(pos, vel)| nudge(pos, vel, number));
        }
    };
    Contender::new(NAME, world, run, checksum::<Position>)
}

fn commands() -> Contender {
    Contender::reversible(
        NAME,
        (World::new(), CommandBuffer::new()),
        |(world, commands)| {
            (0..size::ENTITIES).for_each(|index| commands.spawn(mover(index)));
            commands.run_on(world);
        },
        |(world, commands)| {
            let all = world.query_mut::<Entity>().with::<&Position>();
            all.into_iter().for_each(|entity| commands.despawn(entity));
            commands.run_on(world);
        },
        |(world, _)| checksum::<Position>(world),
    )
}
