//! Handles for the entities that a running system spawns.
//!
//! `&World` can read the allocator, even from another thread. So a system that takes it is only
//! *promised* the next handles, and they are reserved once its call is over.

use alloc::vec::Vec;
use core::cell::Cell;

use super::context::WorldCell;
use crate::entity::{Allocator, Entity};

/// Reserves handles for a running system. It can't leave that system's thread.
pub struct AllocatorRef<'a> {
    allocator: *mut Allocator,
    promised: Option<&'a Cell<usize>>,
}

impl<'a> AllocatorRef<'a> {
    /// # Safety
    ///
    /// During `'a`, only the parameters of one system, on one thread, write the allocator. Anything
    /// else reads it only if `promised` is the count of that call's [`Promises`].
    #[inline(always)]
    pub(super) unsafe fn new(allocator: *mut Allocator, promised: Option<&'a Cell<usize>>) -> Self {
        Self { allocator, promised }
    }

    #[inline(always)]
    pub fn reserve(&mut self) -> Entity {
        match self.promised {
            // SAFETY: with a count of promises, nothing writes the allocator.
            Some(promised) => promise(unsafe { &*self.allocator }, promised),
            // SAFETY: only this system's parameters use the allocator, and `reserve` calls nothing
            // that could reach another of them.
            None => unsafe { (*self.allocator).reserve() },
        }
    }
}

/// The handle that the allocator will give after those that are promised already.
fn promise(allocator: &Allocator, promised: &Cell<usize>) -> Entity {
    let recycled = allocator.free.iter().nth_back(promised.get()).copied();
    let entity = recycled.unwrap_or_else(|| {
        let skipped = u32::try_from(promised.get() - allocator.free.len()).unwrap_or(u32::MAX);
        Allocator { free: Vec::new(), fresh: allocator.fresh.saturating_add(skipped) }.reserve()
    });
    promised.set(promised.get() + 1);
    entity
}

/// A guard that reserves the promised handles when a call ends, with a panic or without.
pub(super) struct Promises<'w> {
    world: WorldCell<'w>,
    pub(super) count: Cell<usize>,
}

impl<'w> Promises<'w> {
    /// # Safety
    ///
    /// The guard is for a system that spawns, and is dropped after its parameters and before any
    /// other system that spawns or takes the world can run.
    pub(super) unsafe fn new(world: WorldCell<'w>) -> Self {
        Self { world, count: Cell::new(0) }
    }
}

impl Drop for Promises<'_> {
    fn drop(&mut self) {
        // SAFETY: the system's parameters are gone, and no other user of the allocator is running.
        let allocator = unsafe { &mut *self.world.core().storage.allocator.get() };
        (0..self.count.get()).for_each(|_| _ = allocator.reserve());
    }
}

/// Declares `$promised`, for a `FetchContext` of the parameters `$params`. It has the contract of
/// [`Promises::new`]. Other systems get no code for it.
macro_rules! promises {
    ($promised:ident, $params:ty, $world:expr) => {
        let guard;
        let $promised = if const { FlagsOf::<S, $params>::FLAGS.reserves_later() } {
            guard = Promises::new($world);
            Some(&guard.count)
        } else {
            None
        };
    };
}

pub(super) use promises;
