//! Reading a storage between systems, for code that knows a component only by its index.

use core::ops::Range;

use super::component::{Component, ComponentInfo};
use super::journal::Journal;
use super::layout::{Layout, by_block};
use super::storage::Storage;
use crate::entity::Allocator;

/// A storage that no system is running on. A plain `&Storage` doesn't say that, as systems write
/// columns, journals and the allocator through one.
#[derive(Clone, Copy)]
pub struct IdleStorage<'a>(&'a Storage);

impl<'a> IdleStorage<'a> {
    /// # Safety
    ///
    /// No system runs on the storage during `'a`.
    pub unsafe fn new(storage: &'a Storage) -> Self {
        Self(storage)
    }

    pub fn allocator(self) -> &'a Allocator {
        // SAFETY: only a running system writes it through a shared borrow.
        unsafe { &*self.0.allocator.get() }
    }

    /// The journal of a tracked component.
    pub fn journal(self, component: usize) -> &'a Journal {
        // SAFETY: only a running system writes it through a shared borrow.
        unsafe { &*self.0.stores[component].tracker().journal.get() }
    }

    /// Whether a tracked component has been written since this stamp.
    pub fn has_changes_after(self, component: usize, stamp: u64) -> bool {
        self.journal(component).has_changes_after(&self.0.stores[component].tracker().dirty, stamp)
    }

    /// All of a component's values in a table, or in table 0 if it is sparse.
    pub fn values(self, component: usize, table: usize) -> ColumnSlice<'a> {
        let store = &self.0.stores[component];
        let column = store.column(table);
        assert!(!column.is_null(), "the table has the component");
        let holders =
            if store.info.sparse { store.sparse.members() } else { &self.tables()[table].entities };
        ColumnSlice { info: &store.info, column, rows: 0..holders.len() }
    }
}

impl core::ops::Deref for IdleStorage<'_> {
    type Target = Storage;

    fn deref(&self) -> &Storage {
        self.0
    }
}

/// Rows of one column, which hold values that nothing writes during `'a`.
#[doc(hidden)]
pub struct ColumnSlice<'a> {
    info: &'a ComponentInfo,
    column: *mut u8,
    rows: Range<usize>,
}

impl ColumnSlice<'_> {
    pub(crate) fn only(self, row: usize) -> Self {
        assert!(self.rows.contains(&row), "the row holds a value");
        Self { rows: row..row + 1, ..self }
    }

    /// Lends each in turn. It panics unless they are values of `C`.
    #[inline(always)]
    pub(crate) fn try_for_each<C: Component, E>(
        self,
        mut look: impl FnMut(&C) -> Result<(), E>,
    ) -> Result<(), E> {
        self.info.assert_is::<C>();
        for (block, lanes) in by_block(self.rows) {
            for lane in lanes {
                // SAFETY: it is a column of `C`, and the row holds a value that nothing is writing.
                unsafe {
                    C::Layout::peek(
                        C::Layout::address(&super::Bases::of(self.column), block, lane),
                        #[inline(always)]
                        |value| look(value),
                    )
                }?;
            }
        }
        Ok(())
    }
}
