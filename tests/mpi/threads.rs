//! A world uses other threads only if MPI's thread level allows them.

use std::sync::atomic::{AtomicBool, Ordering};

use ecs::Threading;
use ecs::mpi::Cluster;
use ecs::prelude::*;

use crate::job::before_joining;
use crate::line::*;

/// Whether any of some ticks, in a world that asks for threads, ran a row on another thread.
fn uses_threads(level: mpi::Threading, ticks: usize) -> bool {
    let (_universe, granted) = mpi::initialize_with_threading(level).unwrap();
    assert_eq!(granted, level);
    let cluster = Cluster::join().unwrap();
    let (mut world, mut shard) = line(&cluster);
    world.spawn_batch((0..10_000).map(|_| Name(String::new())));
    world.set_threading(Threading::Always);

    let (caller, is_helped) = (std::thread::current().id(), AtomicBool::new(false));
    let note = |_: &Name| {
        is_helped.fetch_or(std::thread::current().id() != caller, Ordering::Relaxed);
        std::thread::yield_now();
    };
    (0..ticks).any(|_| {
        let tick = |world: &mut World<Line>| {
            world.query::<&Name>().par_for_each(note);
            idle(world)
        };
        shard.step(&mut world, tick).unwrap();
        is_helped.load(Ordering::Relaxed)
    })
}

#[test]
fn at_the_level_single_a_tick_stays_on_its_thread() {
    before_joining(&[1], |_| assert!(!uses_threads(mpi::Threading::Single, 3)));
}

#[test]
fn at_the_level_funneled_a_tick_may_use_the_pool() {
    let has_pool = rayon::current_num_threads() > 1;
    before_joining(&[1], |_| assert!(!has_pool || uses_threads(mpi::Threading::Funneled, 1000)));
}
