//! Removing rows, and dropping their values. The numbers are the invariants in `storage.rs`.

use super::storage::{ColumnRun, Storage};
use crate::collections::{End, set_bits};
use crate::entity::{Entity, Location};

impl Storage {
    /// Despawns an entity, if it is alive.
    #[inline]
    pub(super) fn despawn(&mut self, entity: Entity) -> bool {
        let Some(mut at) = self.slots.vacate(entity) else { return false };
        // Despawns come in runs from one table. Taking its number from here, behind a branch
        // that the processor predicts, lets the rest start before the slot has been loaded.
        if !at.table != self.last_despawned.0 {
            core::hint::cold_path();
            self.last_despawned = (!at.table, at.table);
        }
        at.table = self.last_despawned.1;
        // SAFETY: the entity was in this table (1).
        let table = unsafe { self.table_mut(at.table) };
        if table.needs_drop | table.has_toggles | (table.sparse_hints != 0) {
            self.despawn_slow_path(entity, at.table, at.row);
        } else {
            // SAFETY: and in this row, whose values need no drop.
            unsafe { self.remove_row(entity, at) };
        }
        true
    }

    /// Takes a row out of its table, and returns the last row, where its values wait if they
    /// must be dropped.
    ///
    /// # Safety
    ///
    /// It is the row of this entity, whose slot was just vacated.
    #[inline(always)]
    unsafe fn remove_row(&mut self, entity: Entity, at: Location) -> usize {
        // SAFETY: the caller's promise; both rows hold values (2, 4).
        unsafe {
            self.allocator.get_mut().release(entity);
            let last = self.table_mut(at.table).entities.len() - 1;
            self.close_gap(at, last);
            for column in &self.table_mut(at.table).columns {
                (column.retire_row)(column.data, at.row, last);
            }
            last
        }
    }

    /// The rest of a despawn from a table with toggles, drops, trackers, links or sparse members.
    /// Its place comes in pieces, or the common path would have to put that in memory.
    #[inline(never)]
    fn despawn_slow_path(&mut self, entity: Entity, table: usize, row: usize) {
        /// Finishes a cascade even if a `Drop` panics on the way.
        struct Cascade<'a>(&'a mut Storage);

        impl Drop for Cascade<'_> {
            fn drop(&mut self) {
                self.0.finish_cascade();
            }
        }

        let cascade = Cascade(self);
        cascade.0.remove_entity(entity, Location { index: entity.index(), table, row });
        cascade.0.finish_cascade();
        core::mem::forget(cascade);
    }

    /// Goes level by level, so that no entity's loads wait for those of the one before. After a
    /// panic it starts again, and passes over those that have gone.
    #[inline]
    fn finish_cascade(&mut self) {
        let mut next = 0;
        while let Some(&entity) = self.cascading.get(next) {
            next += 1;
            if let Some(at) = self.slots.vacate(entity) {
                self.remove_entity(entity, at);
            }
        }
        self.cascading.clear();
    }

    /// Cuts the links of an entity that is going, and takes it out of the sparse components'
    /// indices. It runs no user code, and says whether the entity may have a sparse value.
    #[inline(always)]
    fn detach(&mut self, at: Location) -> bool {
        let mut may_have_value = false;
        for mut nth in set_bits(self.tables.list[at.table].sparse_hints) {
            while let Some(&component) = self.sparse.get(nth) {
                nth += 64;
                let store = &mut self.stores[component];
                let Some(links) = &mut store.links else {
                    may_have_value = true;
                    if let Some(index) = &mut store.index {
                        index.remove(at.index);
                    }
                    continue;
                };
                let cascade = store.info.role.linking().is_some_and(|linking| linking.cascade);
                while links.pop(End::Source, at.index).is_some() {}
                while let Some(source) = links.pop(End::Target, at.index) {
                    self.cascading.extend(cascade.then(|| self.slots.handle(source)));
                }
            }
        }
        may_have_value
    }

    /// Removes all that is left of an entity whose slot was just vacated.
    #[inline(always)]
    fn remove_entity(&mut self, entity: Entity, at: Location) {
        let may_have_sparse = self.detach(at);
        let table = &self.tables.list[at.table];
        if may_have_sparse | table.needs_drop | table.has_toggles {
            self.drop_values(entity, at.table, at.row);
        } else {
            // SAFETY: this row's slot has just been vacated, and its values need no drop.
            unsafe { self.remove_row(entity, at) };
        }
    }

    /// Removes the row of an entity that is detached, and disposes of its values.
    #[inline(never)]
    fn drop_values(&mut self, entity: Entity, table: usize, row: usize) {
        let at = Location { index: entity.index(), table, row };
        for column in &self.tables.list[table].columns {
            let store = &mut self.stores[column.component];
            if let Some(index) = &mut store.index {
                index.remove(at.index);
            }
            if let Some(tracker) = &mut store.tracker {
                // SAFETY: the row holds a value (2), which isn't dropped below.
                unsafe { tracker.take_row(entity, column.data, row) };
            }
        }
        // SAFETY: this row's slot has just been vacated.
        let last = unsafe { self.remove_row(entity, at) };
        if self.tables.list[table].has_toggles {
            self.move_bits(at, last, None);
        }

        let table = &self.tables.list[table];
        let sparse =
            set_bits(table.sparse_hints).flat_map(|bit| self.sparse.iter().skip(bit).step_by(64));
        let columns = if table.needs_drop { &*table.columns } else { &[] };
        let tabled = columns.iter().map(|column| &column.component);
        let stores = &mut self.stores;
        for_each_despite_panics(sparse.chain(tabled), |&component| {
            let store = &mut stores[component];
            let (column, row) = if store.info.sparse {
                let Some((row, last)) = store.sparse.remove(at.index) else { return };
                let column = store.column(0);
                if let Some(tracker) = &mut store.tracker {
                    // SAFETY: the row holds a value (2), which isn't dropped below.
                    unsafe { tracker.take_row(entity, column, row) };
                }
                // SAFETY: both rows are in the column (2).
                unsafe { (store.info.retire_row)(column, row, last) };
                if store.info.toggle {
                    store.move_bits(0, row, last, None);
                }
                (column, last)
            } else {
                (store.column(at.table), last)
            };
            if let Some(tracker) = &mut store.tracker {
                tracker.journal.get_mut().trim_removals();
            } else if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: the value was moved to this row, which is no longer in use.
                unsafe { drop_rows(column, row, 1) };
            }
        });
    }

    /// Despawns every entity, last row first, so that nothing has to move.
    pub(super) fn clear(&mut self) {
        for table in (0..self.tables.list.len()).rev() {
            while let Some(&index) = self.tables.list[table].entities.last() {
                self.despawn(self.slots.handle(index));
            }
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for_each_despite_panics(
            self.column_runs(),
            |ColumnRun { component, table, first, rows }| {
                let store = &self.stores[component];
                if let Some(drop_rows) = store.info.drop_rows {
                    // SAFETY: these rows hold values (2), and each column is visited once.
                    unsafe { drop_rows(store.column(table), first, rows) };
                }
            },
        );
    }
}

/// Visits the remaining items even while a panic from one of them unwinds, as dropping a
/// `Vec` does.
fn for_each_despite_panics<I: Iterator>(items: I, visit: impl FnMut(I::Item)) {
    struct Rest<I: Iterator, F: FnMut(I::Item)>(core::iter::Fuse<I>, F);

    impl<I: Iterator, F: FnMut(I::Item)> Drop for Rest<I, F> {
        fn drop(&mut self) {
            self.0.by_ref().for_each(&mut self.1);
        }
    }

    let mut rest = Rest(items.fuse(), visit);
    for item in rest.0.by_ref() {
        (rest.1)(item);
    }
}
