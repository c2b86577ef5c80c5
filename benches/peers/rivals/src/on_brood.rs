//! brood: batches of columns, and the smallest registry that each workload needs.
//!
//! It has no deferred commands. It sits out many_systems because its schedules are planned in the
//! type system, which does not finish for 100 systems.

use std::mem::swap;

use brood::entities::{self, Batch};
use brood::query::{Result, Views, filter, result};
use brood::system::{System, schedule, schedule::task};
use brood::{Query, Registry, World, entity, registry};
use harness::{Contender, Workload, size, sum_digests, variant};
use rayon::prelude::*;
use seq_macro::seq;

use crate::components::*;

const NAME: &str = "brood";

type Movers = World<Registry!(Position, Velocity)>;
type Bodies = World<Registry!(Matrix, Position, Rotation, Velocity)>;
type Letters = World<Registry!(A, B, C, D, E)>;

macro_rules! column_list {
    ($count:expr;) => { entities::Null };
    ($count:expr; $value:expr, $($rest:tt)*) => {
        ((0..$count).map($value).collect::<Vec<_>>(), column_list!($count; $($rest)*))
    };
}

macro_rules! spawn_columns {
    ($world:ident, $count:expr, $($Column:ident: $value:expr),+) => {
        $world.extend(Batch::new(column_list!($count; $($value,)+)))
    };
}

/// A macro, because a query's bounds can't be named for a generic component.
macro_rules! checksum {
    ($world:ident, $Component:ident) => {
        sum_digests($world.query(Query::<Views!(&$Component)>::new()).iter.map(|result!(it)| it))
    };
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, [$($held:ident),+],
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let mut world = World::<Registry!($($held),+)>::new();
        spawn_samples!(world, $count, [$($held),+]);
        vec![Contender::new(
            NAME,
            world,
            |world| {
                let rows = world.query(Query::<Views!(&mut $Out $(, &$In)?)>::new()).iter;
                rows.for_each(|result!($out $(, $in)?)| $step($out, $($in)?));
            },
            |world| checksum!(world, $Out),
        )]
    }};
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    match workload {
        Workload::SimpleInsert => {
            vec![simple_insert!(Bodies::new(), |world| checksum!(world, Position))]
        }
        Workload::HeapBytes => vec![heap_bytes!(Movers::new(), positions)],
        Workload::FragIter => vec![frag_iter()],
        Workload::Schedule => vec![swaps(scheduled), swaps(in_turn).variant(variant::ONE_THREAD)],
        Workload::HeavyCompute => vec![heavy_compute()],
        Workload::AddRemove | Workload::AddRemoveTable => vec![add_remove()],
        Workload::RandomGet => vec![random_get()],
        Workload::Churn => vec![churn()],
        _ => Vec::new(),
    }
}

fn positions(world: &mut Movers) -> u64 {
    checksum!(world, Position)
}

fn frag_iter() -> Contender {
    let mut world = seq!(N in 0..26 { World::<Registry!(Shared, #(Fragment~N,)*)>::new() });
    seq!(N in 0..26 { spawn_samples!(world, size::FRAGMENT, [Shared, Fragment~N]); });
    Contender::new(
        NAME,
        world,
        |world| {
            world.query(Query::<Views!(&mut Shared)>::new()).iter.for_each(|result!(it)| double(it))
        },
        |world| checksum!(world, Shared),
    )
}

macro_rules! swap_system {
    ($Name:ident, $Left:ident, $Right:ident) => {
        struct $Name;

        impl System for $Name {
            type Filter = filter::None;
            type Views<'a> = Views!(&'a mut $Left, &'a mut $Right);
            type ResourceViews<'a> = Views!();
            type EntryViews<'a> = Views!();

            fn run<'a, R, S, I, Indices>(
                &mut self,
                found: Result<R, S, I, Views!(), Views!(), Indices>,
            ) where
                R: registry::Registry,
                I: Iterator<Item = Self::Views<'a>>,
            {
                found.iter.for_each(|result!(left, right)| swap(&mut left.value, &mut right.value));
            }
        }
    };
}

swap_system!(SwapAb, A, B);
swap_system!(SwapCd, C, D);
swap_system!(SwapCe, C, E);

fn scheduled(world: &mut Letters) {
    world.run_schedule(&mut schedule!(
        task::System(SwapAb),
        task::System(SwapCd),
        task::System(SwapCe)
    ));
}

fn in_turn(world: &mut Letters) {
    world.run_system(&mut SwapAb);
    world.run_system(&mut SwapCd);
    world.run_system(&mut SwapCe);
}

fn swaps(run: fn(&mut Letters)) -> Contender {
    let mut world = Letters::new();
    harness::spawn_schedule_tables!(spawn_samples, world);
    Contender::new(NAME, world, run, |world| checksum!(world, A) ^ checksum!(world, C))
}

fn heavy_compute() -> Contender {
    let mut world = World::<Registry!(Matrix)>::new();
    spawn_samples!(world, size::MATRICES, [Matrix]);
    Contender::new(
        NAME,
        world,
        |world| {
            let matrices = world.par_query(Query::<Views!(&mut Matrix)>::new()).iter;
            matrices.for_each(|result!(matrix)| invert_often(matrix));
        },
        |world| checksum!(world, Matrix),
    )
}

fn add_remove() -> Contender {
    let mut world = World::<Registry!(A, B)>::new();
    let entities = spawn_samples!(world, size::ENTITIES, [A]);
    harness::add_remove(
        NAME,
        world,
        entities,
        |world, entity| world.entry(entity).unwrap().add(ADDED),
        |world, entity| world.entry(entity).unwrap().remove::<B, _>(),
        |world| checksum!(world, A) ^ checksum!(world, B),
    )
}

fn random_get() -> Contender {
    let mut world = Movers::new();
    let handles = spawn_samples!(world, size::LARGE, [Position, Velocity]);
    harness::random_get(NAME, world, &handles, |world, handles| {
        let get = |&entity| {
            let mut entry = world.entry(entity).unwrap();
            let result!(pos) = entry.query(Query::<Views!(&Position)>::new()).unwrap();
            read(pos)
        };
        handles.iter().map(get).sum()
    })
}

fn churn() -> Contender {
    harness::churn(
        NAME,
        Movers::new(),
        |world, index| {
            let (pos, vel) = mover(index);
            world.insert(entity!(pos, vel))
        },
        |world, entity| world.remove(entity),
        positions,
    )
}
