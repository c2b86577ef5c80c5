use ecs::prelude::*;
use ecs::{Kernel, Threading};

use super::pond::{self, CHECKSUM, Pond, TICKS, after};
use crate::support::in_pool;

#[test]
fn the_kit_has_one_result_on_any_threads_and_either_kernel() {
    for kernel in [Kernel::Auto, Kernel::Portable] {
        for (threading, threads) in [
            (Threading::Auto, 2),
            (Threading::Always, 1),
            (Threading::Always, 2),
            (Threading::Always, 8),
        ] {
            let mut world = pond::new();
            world.set_kernel(kernel);
            world.set_threading(threading);
            assert_eq!(
                in_pool(threads, || after(TICKS, &mut world)),
                CHECKSUM,
                "{kernel:?}, {threads} threads"
            );
        }
    }
}

#[test]
fn a_rollback_or_a_load_has_the_same_future() {
    let mut world = pond::new();
    after(2, &mut world);
    let (snapshot, bytes, text) =
        (world.clone(), world.to_bytes().unwrap(), ron::to_string(&world).unwrap());
    after(3, &mut world);
    world.clone_from(&snapshot);
    for mut world in [world, World::from_bytes(&bytes).unwrap(), ron::from_str(&text).unwrap()] {
        assert_eq!(after(TICKS - 2, &mut world), CHECKSUM);
    }
}

/// It was saved after two ticks, and has a seed, counts of runs, a space and a grid. Never rewrite it.
#[test]
fn every_release_goes_on_from_a_save_of_the_kit() {
    let mut world = World::<Pond>::from_bytes(include_bytes!("pond.save")).unwrap();
    assert_eq!(after(TICKS - 2, &mut world), CHECKSUM);
}
