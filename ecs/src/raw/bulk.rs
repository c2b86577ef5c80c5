//! Changes to all the rows of a table at once. The numbers are the invariants in `storage.rs`.

use alloc::vec::Vec;
use core::{iter, ptr};

use super::bundle::{BundleOf, BundleValues};
use super::filter::FilterIn;
use super::insert::{PlainRow, bundle_table, unpack};
use super::matcher::{MatchedTables, Matcher};
use super::observer::observes;
use super::schema::Schema;
use super::storage::{Storage, for_each_despite_panics};
use super::world::World;
use crate::collections::BLOCK;
use crate::meta::{BundleInfo, Moment, Parts};

/// Whether a bundle can be inserted into or removed from a table as whole columns.
pub const fn is_plain_and_unobserved<S: Schema>(bundle: &BundleInfo, moments: &[Moment]) -> bool {
    bundle.is_plain() && !observes(S::OBSERVERS, moments, Some(bundle))
}

/// These methods check no rule, and run no observer.
impl<S: Schema> World<S> {
    /// The tables that a filter matches, if it matches only whole tables.
    pub(crate) fn whole_tables<F: FilterIn<S>>(&self) -> Option<Vec<usize>> {
        let tables =
            || MatchedTables::new(&self.core.storage, F::MATCHER.0).map(|(table, _)| table);
        (!F::Matcher::BY_ROW).then(|| tables().collect())
    }

    /// Despawns the entities of a table, last row first.
    pub(crate) fn despawn_table(&mut self, id: usize) {
        let Storage { tables, slots, allocator, .. } = &mut self.core.storage;
        let table = &mut tables.list[id];
        if !table.needs_drop && table.sparse_hints == 0 {
            // No value needs a drop, and the enabled bits past the last row mean nothing.
            allocator.get_mut().free.reserve(table.entities.len());
            table.generations.clear();
            for index in table.entities.drain(..).rev() {
                let entity = slots.handle(index);
                slots.vacate(entity);
                allocator.get_mut().release(entity);
            }
        }
        let storage = &mut self.core.storage;
        while let Some(&index) = storage.tables()[id].entities.last() {
            storage.despawn(storage.slots.handle(index));
        }
    }

    /// Gives each entity of a table a clone of a plain bundle. It panics if the table has any of the
    /// bundle's components.
    pub(crate) fn insert_into_table<B: BundleOf<S> + Clone>(&mut self, from: usize, bundle: &B) {
        let storage = &mut self.core.storage;
        let parts = Parts::all(B::CONTENTS);
        assert!(
            B::CONTENTS.is_plain()
                && parts.first(|it| !storage.stores[it].column(from).is_null()).is_none()
        );
        let count = storage.tables()[from].entities.len();
        let values =
            Vec::from_iter(iter::repeat_with(|| unpack::<S, B>(bundle.clone()).0).take(count));
        let to = bundle_table(storage, from, B::CONTENTS, 0);
        if to == from {
            return;
        }
        let first = storage.tables()[to].entities.len();
        storage.reserve(to, first, count);
        let mut columns = Vec::new();
        parts.for_each(&mut |component| columns.push(storage.stores[component].column(to)));
        // SAFETY: these are the bundle's columns, with room for the rows. They are the only columns
        // that `to` has and `from` lacks, and `to` lacks none.
        unsafe {
            for (values, row) in values.into_iter().zip(first..) {
                values.write(&mut PlainRow::new(&columns, row));
            }
            storage.move_all_rows(from, to);
        }
    }

    /// Removes from each entity of a table those components of a plain bundle that it has.
    pub(crate) fn remove_from_table(&mut self, from: usize, bundle: &BundleInfo) {
        assert!(bundle.is_plain());
        let storage = &mut self.core.storage;
        let (removed, kept): (Vec<_>, Vec<_>) =
            storage.tables()[from].components.iter().partition(|&&it| bundle.contains(it));
        if removed.is_empty() {
            return;
        }
        let (count, to) = (storage.tables()[from].entities.len(), storage.table_with(kept));
        storage.reserve(to, storage.tables()[to].entities.len(), count);
        // SAFETY: `to` has room, and no column that `from` lacks. The other values are dropped next, and
        // are plain, so no journal or index has them.
        unsafe { storage.move_all_rows(from, to) };
        for_each_despite_panics(removed.into_iter().map(|it| &storage.stores[it]), |store| {
            if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: these rows held values, and are no longer in use.
                unsafe { drop_rows(store.column(from), 0, count) };
            }
        });
    }
}

impl Storage {
    /// Moves every entity of a table to the end of another, in order.
    ///
    /// # Safety
    ///
    /// The tables differ, and `to` has room for the rows. The caller has written those rows in the columns
    /// that only `to` has, which aren't toggled, and disposes of the values in those that only `from` has.
    unsafe fn move_all_rows(&mut self, from: usize, to: usize) {
        let [source, target] =
            self.tables.list.get_disjoint_mut([from, to]).expect("the tables differ");
        let (first, count) = (target.entities.len(), source.entities.len());
        for column in &source.columns {
            let store = &mut self.stores[column.component];
            let (into, row_bytes) = (store.column(to), store.info.row_bytes);
            if into.is_null() {
                continue;
            }
            // SAFETY: the source's rows hold values (2, 4), and the target has room for them. A split
            // column has room for whole blocks, and is copied so only to the start of a block.
            unsafe {
                if !store.info.split || first.is_multiple_of(BLOCK) {
                    let rows = if store.info.split { count.next_multiple_of(BLOCK) } else { count };
                    ptr::copy_nonoverlapping(
                        column.data,
                        into.add(first * row_bytes),
                        rows * row_bytes,
                    );
                } else {
                    (0..count).for_each(|row| {
                        (column.move_row)(column.data, row, row, into, first + row)
                    });
                }
            }
            if store.info.toggle {
                (0..count).for_each(|row| {
                    store.set_enabled(to, first + row, store.is_enabled(from, row))
                });
            }
        }
        for (&index, row) in source.entities.iter().zip(first..) {
            self.slots.relocate(index, to, row);
        }
        target.entities.append(&mut source.entities);
        target.sparse_hints |= source.sparse_hints;
        source.generations.clear();
    }
}
