//! The workloads about many tables, many systems or many threads.

use std::mem::swap;

use ecs::prelude::*;
use harness::library::OURS;
use harness::variant::{DEFAULT, SPARSE};
use harness::{Contender, Value, Workload, size, sum_digests};
use seq_macro::seq;

use crate::components::*;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::FragIter => frag_iter().into_iter().chain(sparse_frag_iter()).collect(),
        Workload::Schedule => swaps(),
        Workload::ManySystems => many_systems(),
        _ => Vec::new(),
    }
}

#[derive(Component)]
#[component(sparse)]
struct SparseShared(Shared);

seq!(N in 0..26 {
    harness::float_components!(#[derive(Component)] { #(Fragment~N { value } within 1.0;)* });

    #[derive(Schema)]
    #[schema(components(Shared, SparseShared, #(Fragment~N,)*))]
    struct Fragmented;
});

#[system]
fn doubling(shared: &mut Shared) {
    double(shared);
}

#[system]
fn doubling_sparse(shared: &mut SparseShared) {
    double(&mut shared.0);
}

/// A world of 26 tables, whose entities all hold what `$wrap` makes of a `Shared`.
macro_rules! fragmented_world {
    ($wrap:expr) => {{
        let mut world = World::<Fragmented>::new();
        seq!(N in 0..26 {
            let row = |index| (Fragment~N::sample(index), $wrap(Shared::sample(index)));
            world.spawn_batch((0..size::FRAGMENT).map(row));
        });
        world
    }};
}

fn frag_iter() -> Vec<Contender> {
    schedule! { Tick for Fragmented { update: [doubling] } }
    ticking!(DEFAULT, Tick, fragmented_world!(std::convert::identity), |world| checksum!(
        world, Shared
    ))
}

fn sparse_frag_iter() -> Vec<Contender> {
    schedule! { Tick for Fragmented { update: [doubling_sparse] } }
    ticking!(SPARSE, Tick, fragmented_world!(SparseShared), |world| {
        sum_digests(&Vec::from_iter(world.view::<&SparseShared>().iter().map(|it| it.0)))
    })
}

#[system]
fn swap_ab(a: &mut A, b: &mut B) {
    swap(&mut a.value, &mut b.value);
}

#[system]
fn swap_cd(c: &mut C, d: &mut D) {
    swap(&mut c.value, &mut d.value);
}

#[system]
fn swap_ce(c: &mut C, e: &mut E) {
    swap(&mut c.value, &mut e.value);
}

fn swaps() -> Vec<Contender> {
    schedule! { Tick for Game { update: [swap_ab, swap_cd, swap_ce] } }
    let new_world = || {
        let mut world = World::<Game>::new();
        harness::spawn_schedule_tables!(spawn_samples, world);
        world
    };
    ticking!(DEFAULT, Tick, new_world(), |world| checksum!(world, A) ^ checksum!(world, C))
}

seq!(N in 0..100 {
    #(
        #[system]
        fn nudging_~N(pos: &mut Position, vel: &Velocity) {
            nudge(pos, vel, N);
        }
    )*

    schedule! { Nudges for Game { update: [#(nudging_~N,)*] } }
});

fn many_systems() -> Vec<Contender> {
    let new_world = || {
        let mut world = World::<Game>::new();
        spawn_samples!(world, size::FEW, [Position, Velocity]);
        world
    };
    ticking!(DEFAULT, Nudges, new_world(), |world| checksum!(world, Position))
}

#[system]
fn inverting(matrix: &mut Matrix) {
    invert(matrix, 5);
}

/// 100k rows of compute-bound work in a pool of two threads, whatever the machine has.
pub fn two_threads() -> Vec<Contender> {
    schedule! { Tick for Game { update: [inverting] } }
    crate::support::with_one_thread_twin(DEFAULT, |threading| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
        world.set_threading(threading);
        spawn_samples!(world, size::LARGE, [Matrix]);
        let run = move |world: &mut World<Game>| pool.install(|| tick.run(world).unwrap());
        Contender::new(OURS, world, run, |world| checksum!(world, Matrix))
    })
}
