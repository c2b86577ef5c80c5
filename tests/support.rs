//! Tools that several topics share.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::prelude::*;

/// Row counts on both sides of the edges of a block of 64.
pub const SIZES: [u32; 8] = [0, 1, 63, 64, 65, 128, 129, 200];

/// A seeded generator (a 64-bit linear congruential one, read from its high bits).
#[derive(Component, Resource, Clone, Copy, Debug, Default)]
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }
}

/// Runs `work` on a thread of a new rayon pool.
pub fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|n| format!("own pool {n}"))
        .build();
    pool.unwrap().install(work)
}

/// The payload of the panic that `work` must end in.
#[track_caller]
pub fn panic_of<T>(work: impl FnOnce() -> T) -> Box<dyn Any + Send> {
    catch_unwind(AssertUnwindSafe(work)).err().expect("it should have panicked")
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}
