//! Making one storage a copy of another. The numbers are the invariants in `rows.rs`.

use core::any::TypeId;
use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::component::{Component, ComponentInfo};
use super::idle::IdleStorage;
use super::journal::Journal;
use super::layout::Layout;
use super::rebuild::{ColumnRun, Rebuild};
use super::storage::Storage;
use super::store::Store;
use crate::collections::BLOCK;

/// How to clone the values of one component.
#[doc(hidden)]
pub struct ComponentCloner {
    type_id: TypeId,
    /// Clones the first rows of a column into another, or if that panics, none.
    rows: unsafe fn(*mut u8, *mut u8, usize),
    /// Copies the removals of a journal to another.
    removals: Option<fn(&Journal, &mut Journal)>,
}

impl ComponentCloner {
    pub(crate) const fn of<C: Component + Clone>() -> Self {
        Self {
            type_id: TypeId::of::<C>(),
            rows: clone_rows::<C>,
            removals: if C::TRACKED { Some(clone_removals::<C>) } else { None },
        }
    }
}

/// # Safety
///
/// Both are columns of `C`. In the first these rows hold values, and in the second they are spare.
unsafe fn clone_rows<C: Component + Clone>(from: *mut u8, to: *mut u8, rows: usize) {
    // SAFETY: the caller's promise. A split column is `Copy` values in whole blocks, and any
    // other is an array.
    unsafe {
        if C::Layout::SPLIT {
            ptr::copy_nonoverlapping(from, to, rows.next_multiple_of(BLOCK) * C::Layout::ROW_BYTES);
        } else {
            slice::from_raw_parts_mut(to.cast::<MaybeUninit<C>>(), rows)
                .write_clone_of_slice(slice::from_raw_parts(from.cast(), rows));
        }
    }
}

fn clone_removals<C: Component + Clone>(from: &Journal, to: &mut Journal) {
    to.checked_removals_mut::<C>().clone_from(from.checked_removals());
}

impl Storage {
    /// Whether it has these components, in this order.
    pub(crate) fn is_for<'a>(&self, components: impl Iterator<Item = &'a ComponentInfo>) -> bool {
        self.stores.iter().map(|store| store.info.type_id).eq(components.map(|info| info.type_id))
    }

    /// Becomes equal to `source`, in the memory that it has. If a `Clone` or a `Drop` panics,
    /// it is left empty.
    pub(crate) fn copy_from(
        &mut self,
        source: IdleStorage<'_>,
        cloner: &dyn Fn(usize) -> &'static ComponentCloner,
    ) {
        assert!(self.is_for(source.stores.iter().map(|store| &store.info)));
        let mut rebuild = Rebuild::new(self);
        rebuild.storage.copy_tables(&source);
        for span in source.spans() {
            let ColumnRun { component, table, rows, .. } = span;
            let (cloner, store) = (cloner(component), &source.stores[component]);
            assert!(cloner.type_id == store.info.type_id);
            let to = rebuild.storage.stores[component].column(table);
            // SAFETY: both columns are of the cloner's type. The source's rows hold values (2),
            // and `copy_tables` made room for them.
            unsafe {
                (cloner.rows)(store.column(table), to, rows);
                rebuild.note_written(span);
            }
        }
        let stores = rebuild.storage.stores.iter_mut().zip(&source.stores);
        for (component, (own, theirs)) in stores.enumerate() {
            let (Some(to), Some(from)) = (&mut own.tracker, &theirs.tracker) else { continue };
            to.dirty.clone_from(&from.dirty);
            let (from, to) = (source.journal(component), to.journal.get_mut());
            to.copy_stamps(from);
            if let Some(clone_removals) = cloner(component).removals {
                clone_removals(from, to);
            }
        }
        let storage = &mut *rebuild.storage;
        storage.slots.clone_from(&source.slots);
        storage.allocator.get_mut().clone_from(source.allocator());
        for (table, source) in storage.tables.list.iter_mut().zip(&source.tables.list) {
            table.entities.extend_from_slice(&source.entities);
            table.sparse_hints = source.sparse_hints;
        }
        for (store, source) in storage.stores.iter_mut().zip(&source.stores) {
            store.copy_members(source);
        }
        // SAFETY: every row and member is the source's, whose values have all been cloned.
        unsafe { rebuild.finish() };
    }

    /// Gives a storage with no rows the tables of `source`, and no others, as their order is that
    /// of iteration. It makes room in them, and in the sparse sets.
    fn copy_tables(&mut self, source: &Self) {
        let both = self.tables.list.iter().zip(&source.tables.list);
        let shared = both.take_while(|(own, theirs)| own.components == theirs.components).count();
        self.tables.truncate(shared, &mut self.stores);
        self.last_despawned = (!0, 0);
        for (id, table) in source.tables.list.iter().enumerate() {
            if id >= shared {
                self.table_with(table.components.to_vec());
            }
            self.reserve(id, 0, table.entities.len());
        }
        for &component in &source.sparse {
            self.stores[component].reserve_members(source.stores[component].sparse.members().len());
        }
    }
}

impl Store {
    /// Copies which entities have the component, and in what state.
    fn copy_members(&mut self, source: &Self) {
        for (bits, source) in self.enabled.iter_mut().zip(&source.enabled) {
            let words = bits.len().min(source.len());
            bits[..words].copy_from_slice(&source[..words]);
        }
        // Not `clone_from`: the set's capacity must stay that of its column (2).
        self.sparse.members.extend_from_slice(&source.sparse.members);
        self.sparse.directory.clone_from(&source.sparse.directory);
        self.sparse.pages.clone_from(&source.sparse.pages);
        self.index.clone_from(&source.index);
        self.links.clone_from(&source.links);
    }
}
