//! The stand-in for the pool where there are no threads, and perhaps no clock.

use core::cell::RefCell;
use core::ops::Range;

use super::{Nanos, Threading};

pub const AVAILABLE: bool = false;

#[derive(Default)]
pub struct Exclusive<T>(RefCell<T>);

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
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

pub fn spread(
    _: Threading,
    blocks: usize,
    _: Option<Nanos>,
    _: &mut dyn FnMut(usize),
    work: &dyn Fn(usize, Range<usize>),
) -> Nanos {
    timed(|| work(0, 0..blocks))
}

pub fn share(jobs: usize, here: &mut dyn FnMut(), job: &dyn Fn(usize)) {
    here();
    (0..jobs).for_each(job);
}
