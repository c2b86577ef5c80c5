//! The stand-in for the pool where there are no threads, and perhaps no clock.

use core::cell::RefCell;

use super::cost::Nanos;

pub const AVAILABLE: bool = false;

#[derive(Default)]
pub struct Lock<T>(RefCell<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }

    pub fn with<R>(&self, use_it: impl FnOnce(&mut T) -> R) -> R {
        use_it(&mut self.0.borrow_mut())
    }
}

pub fn current() -> usize {
    0
}

pub fn timed(work: impl FnOnce()) -> Nanos {
    work();
    0.0
}

pub fn thread_count() -> usize {
    1
}

/// With one thread, a closure needn't be `Sync`.
pub trait Shareable {}

impl<T> Shareable for T {}
