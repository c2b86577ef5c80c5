//! A world's members by index, for code that doesn't know their types.
//!
//! Systems run only while their world is borrowed mutably, so a borrow of it shows that none is.

use super::cell::{CellMut, CellRef};
use super::idle::IdleStorage;
use super::schema::Schema;
use super::world::World;
use crate::collections::Readers;

impl<S: Schema> World<S> {
    pub(crate) fn idle(&self) -> IdleStorage<'_> {
        // SAFETY: the world is borrowed for as long.
        unsafe { IdleStorage::new(&self.core.storage) }
    }

    /// The readers of a component's removals, if it is tracked.
    pub(crate) fn removal_readers_mut(&mut self, component: usize) -> Option<&mut dyn Readers> {
        Some(self.core.storage.stores[component].tracker.as_mut()?.journal.get_mut().readers_mut())
    }

    /// The cell of a resource or an event.
    pub(crate) fn cell_at(&self, index: usize) -> CellRef<'_> {
        // SAFETY: `Schema` vouches that it is in the world, which is borrowed for as long.
        CellRef::new(unsafe { &*S::cell_at(&self.resources, index) })
    }

    pub(crate) fn cell_at_mut(&mut self, index: usize) -> CellMut<'_> {
        // SAFETY: as above, and the borrow is mutable.
        CellMut::new(unsafe { &mut *S::cell_at(&self.resources, index) })
    }
}
