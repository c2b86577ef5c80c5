//! The threads of the current rayon pool.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::cost::Nanos;

pub const AVAILABLE: bool = true;

/// What a closure must be for several threads to call it.
pub trait Shareable: Sync {}

impl<T: Sync> Shareable for T {}

/// The threads of the current pool. Asking starts the global pool, if no other pool is current.
pub fn thread_count() -> usize {
    rayon_core::current_num_threads()
}

/// A mutex that ignores poisoning, so that a panic on one thread doesn't lock other threads out.
#[derive(Default)]
pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<R>(&self, use_it: impl FnOnce(&mut T) -> R) -> R {
        use_it(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A number for this thread: zero outside a pool, and otherwise unique within the pool.
pub fn current() -> usize {
    rayon_core::current_thread_index().map_or(0, |index| index + 1)
}

pub fn timed(work: impl FnOnce()) -> Nanos {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f32() * 1e9
}
