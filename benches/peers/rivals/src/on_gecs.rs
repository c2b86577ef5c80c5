//! gecs: a world declared for each workload, with preset capacity and handles typed by archetype.
//!
//! It can't add or remove components, and has neither deferred commands nor a scheduler.

// `ecs_world!` exports macros, and each world here is declared in the function that uses it.
#![allow(non_local_definitions)]

use std::mem::swap;

use gecs::prelude::*;
use harness::{Contender, Value, Workload, size, sum_digests};
use rayon::prelude::*;
use seq_macro::seq;

use crate::components::*;

const NAME: &str = "gecs";

macro_rules! create_samples {
    ($world:ident, $Archetype:ident, $count:expr, [$($held:ident),+]) => {
        for index in 0..$count {
            $world.create::<$Archetype>(($($held::sample(index),)+));
        }
    };
}

macro_rules! checksum {
    ($world:ident, $Component:ident) => {{
        let mut values = Vec::new();
        ecs_iter!($world, |value: &$Component| values.push(*value));
        sum_digests(&values)
    }};
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, [$($held:ident),+],
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        // Each `ecs_world!` in a crate must differ from the others.
        ecs_world! { ecs_name!($name); ecs_archetype!(Rows, dyn, $($held),+); }
        let contender = |run: fn(&mut $name)| {
            let mut world = $name::with_capacity($count);
            create_samples!(world, Rows, $count, [$($held),+]);
            Contender::new(NAME, world, run, |world| checksum!(world, $Out))
        };
        let by_query = contender(|world| {
            ecs_iter!(world, |$out: &mut $Out $(, $in: &$In)?| $step($out, $($in)?));
        });
        let by_slices = contender(|world| {
            let rows = world.archetype::<Rows>();
            let mut written = rows.borrow_slice_mut::<$Out>();
            over_slices!($step, &mut written $(, &rows.borrow_slice::<$In>())?);
        });
        vec![by_query, by_slices.variant("slices")]
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    vec![match workload {
        Workload::SimpleInsert => simple_insert(),
        Workload::HeapBytes => movers::heap_bytes(),
        Workload::FragIter => frag_iter(),
        Workload::Schedule => schedule(),
        Workload::HeavyCompute => heavy_compute(),
        Workload::RandomGet => movers::random_get(),
        Workload::Churn => movers::churn(),
        Workload::ManySystems => movers::many_systems(),
        _ => return Vec::new(),
    }]
}

fn simple_insert() -> Contender {
    ecs_world! { ecs_archetype!(Bodies, dyn, Matrix, Position, Rotation, Velocity); }
    let body = body();
    let build = move || {
        let mut world = EcsWorld::with_capacity(size::ENTITIES);
        for _ in 0..size::ENTITIES {
            world.create::<Bodies>(body);
        }
        world
    };
    harness::build_and_drop(NAME, build, |world| checksum!(world, Position))
}

fn frag_iter() -> Contender {
    seq!(N in 0..26 {
        ecs_world! { #(ecs_archetype!(Table~N, size::FRAGMENT, Fragment~N, Shared);)* }
    });
    let mut world = EcsWorld::default();
    seq!(N in 0..26 { create_samples!(world, Table~N, size::FRAGMENT, [Fragment~N, Shared]); });
    Contender::new(
        NAME,
        world,
        |world| {
            ecs_iter!(world, |shared: &mut Shared| double(shared));
        },
        |world| checksum!(world, Shared),
    )
}

fn schedule() -> Contender {
    ecs_world! {
        ecs_archetype!(Ab, size::ENTITIES, A, B);
        ecs_archetype!(Abc, size::ENTITIES, A, B, C);
        ecs_archetype!(Abcd, size::ENTITIES, A, B, C, D);
        ecs_archetype!(Abce, size::ENTITIES, A, B, C, E);
    }
    let mut world = EcsWorld::default();
    create_samples!(world, Ab, size::ENTITIES, [A, B]);
    create_samples!(world, Abc, size::ENTITIES, [A, B, C]);
    create_samples!(world, Abcd, size::ENTITIES, [A, B, C, D]);
    create_samples!(world, Abce, size::ENTITIES, [A, B, C, E]);
    let run = |world: &mut EcsWorld| {
        ecs_iter!(world, |a: &mut A, b: &mut B| swap(&mut a.value, &mut b.value));
        ecs_iter!(world, |c: &mut C, d: &mut D| swap(&mut c.value, &mut d.value));
        ecs_iter!(world, |c: &mut C, e: &mut E| swap(&mut c.value, &mut e.value));
    };
    Contender::new(NAME, world, run, |world| checksum!(world, A) ^ checksum!(world, C))
}

fn heavy_compute() -> Contender {
    ecs_world! { ecs_archetype!(Matrices, size::MATRICES, Matrix); }
    let mut world = EcsWorld::default();
    create_samples!(world, Matrices, size::MATRICES, [Matrix]);
    let run = |world: &mut EcsWorld| {
        let matrices = world.archetype_mut::<Matrices>().get_slice_mut::<Matrix>();
        matrices.par_iter_mut().for_each(invert_often);
    };
    Contender::new(NAME, world, run, |world| checksum!(world, Matrix))
}

/// The workloads whose entities hold a position and a velocity.
mod movers {
    use super::*;

    ecs_world! { ecs_archetype!(Movers, dyn, Position, Velocity); }

    fn positions(world: &mut EcsWorld) -> u64 {
        checksum!(world, Position)
    }

    pub fn heap_bytes() -> Contender {
        let build = || {
            let mut world = EcsWorld::with_capacity(size::MILLION);
            (0..size::MILLION).for_each(|index| _ = world.create::<Movers>(mover(index)));
            world
        };
        harness::build_and_drop(NAME, build, positions)
    }

    pub fn random_get() -> Contender {
        let mut world = EcsWorld::with_capacity(size::LARGE);
        create_samples!(world, Movers, size::LARGE, [Position, Velocity]);
        let handles = world.archetype::<Movers>().get_slice_entities().to_vec();
        harness::random_get(NAME, world, &handles, |world, handles| {
            let get = |&entity: &Entity<Movers>| {
                ecs_find!(world, entity, |pos: &Position| -> u64 { read(pos) }).unwrap()
            };
            handles.iter().map(get).sum()
        })
    }

    pub fn churn() -> Contender {
        harness::churn(
            NAME,
            EcsWorld::with_capacity(size::ENTITIES),
            |world, index| world.create::<Movers>(mover(index)),
            |world, entity| _ = world.destroy(entity),
            positions,
        )
    }

    pub fn many_systems() -> Contender {
        let mut world = EcsWorld::with_capacity(size::FEW);
        create_samples!(world, Movers, size::FEW, [Position, Velocity]);
        let run = |world: &mut EcsWorld| {
            for number in 0..size::SYSTEMS {
                ecs_iter!(world, |pos: &mut Position, vel: &Velocity| nudge(pos, vel, number));
            }
        };
        Contender::new(NAME, world, run, positions)
    }
}
