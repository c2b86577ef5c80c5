//! Counting the storage's memory, and giving back what it has no use for.

use alloc::vec::Vec;
use core::{mem, ptr};

use super::column::Column;
use super::component::ComponentInfo;
use super::idle::IdleStorage;
use super::index::Index;
use super::journal::{Journal, Tracker};
use super::sparse::SparseSet;
use super::storage::Storage;
use super::store::Store;
use crate::collections::{BLOCK, Graph};

impl IdleStorage<'_> {
    /// The bytes that say where each entity is, and which handles are free.
    pub(crate) fn entity_bytes(self) -> usize {
        let rows: usize =
            self.tables().iter().map(|it| bytes(&it.entities) + bytes(&it.generations)).sum();
        rows + bytes(&self.slots.slots) + bytes(&self.allocator().free) + bytes(&self.doomed)
    }

    /// The bytes that the tables cost whatever their rows: their own, and their entries in the stores.
    pub(crate) fn table_bytes(self) -> usize {
        let entries = |it: &Store| bytes(&it.columns) + bytes(&it.enabled) + bytes(&it.tables);
        self.tables.bytes() + self.stores.iter().map(entries).sum::<usize>()
    }

    /// All that a component has allocated besides its columns.
    pub(crate) fn bookkeeping_bytes(self, component: usize) -> usize {
        let store = &self.stores[component];
        let SparseSet { members, directory, pages } = &store.sparse;
        store.enabled.iter().map(bytes).sum::<usize>()
            + bytes(members)
            + bytes(directory)
            + bytes(pages)
            + store.tracker.as_ref().map_or(0, |tracker| tracker.bytes(self.journal(component)))
            + store.index.as_deref().map_or(0, Index::bytes)
            + store.links.as_deref().map_or(0, Graph::bytes)
    }
}

impl Storage {
    /// The rows that a table has room for.
    pub(crate) fn capacity(&self, table: usize) -> usize {
        self.tables.list[table].capacity
    }

    /// The tables that have no rows. Table 0 is always there, and doesn't count.
    pub(crate) fn count_empty_tables(&self) -> usize {
        self.tables().iter().skip(1).filter(|table| table.entities.is_empty()).count()
    }

    /// Removes those tables, and returns how many there were. It moves no row.
    pub(crate) fn remove_empty_tables(&mut self) -> usize {
        let count = self.count_empty_tables();
        if count == 0 {
            return 0;
        }
        self.tables.remove_empty(&mut self.stores);
        self.last_despawned = (!0, 0);
        for (id, table) in self.tables.list.iter().enumerate() {
            for (row, &index) in table.entities.iter().enumerate() {
                self.slots.relocate(index, id, row);
            }
        }
        count
    }

    /// Moves no row, and keeps every table, slot and free handle in its place.
    pub(crate) fn shrink_to_fit(&mut self) {
        for (id, table) in self.tables.list.iter_mut().enumerate() {
            table.capacity = table.entities.len();
            table.entities.shrink_to_fit();
            table.generations = Vec::new();
            for column in &mut table.columns {
                let store = &mut self.stores[column.component];
                // SAFETY: those are the table's rows, and its capacity.
                unsafe { store.shrink_column(id, table.capacity) };
                column.data = store.column(id);
            }
        }
        self.tables.shrink_to_fit();
        self.stores.iter_mut().for_each(Store::shrink_the_rest);
        self.slots.slots.shrink_to_fit();
        self.allocator.get_mut().free.shrink_to_fit();
        self.doomed.shrink_to_fit();
        // Last, as it runs the `Drop` of removed values.
        self.stores.iter_mut().flat_map(|store| &mut store.tracker).for_each(|it| it.shrink());
    }
}

impl Store {
    /// The bytes of a table's column, or of column 0 for a sparse component.
    pub(crate) fn column_bytes(&self, table: usize) -> usize {
        self.columns.get(table).map_or(0, |column| column.bytes)
    }

    pub(crate) fn value_bytes(&self) -> usize {
        self.columns.iter().map(|column| column.bytes).sum()
    }

    /// # Safety
    ///
    /// The table or set has no more than `rows` rows, and counts on no more room. The caller
    /// corrects any copy of the column's address.
    unsafe fn shrink_column(&mut self, table: usize, rows: usize) {
        if let Some(enabled) = self.enabled.get_mut(table) {
            enabled.truncate(rows.div_ceil(BLOCK));
            enabled.shrink_to_fit();
        }
        self.columns[table].shrink(&self.info, rows);
    }

    fn shrink_the_rest(&mut self) {
        self.columns.shrink_to_fit();
        self.enabled.shrink_to_fit();
        self.tables.shrink_to_fit();
        if self.info.sparse {
            self.sparse.shrink();
            // SAFETY: a set counts on the room that its members have, and no table has its column.
            unsafe { self.shrink_column(0, self.sparse.members.capacity()) };
        }
        self.index.iter_mut().for_each(|index| index.shrink());
        self.links.iter_mut().for_each(|links| links.shrink());
    }
}

impl Column {
    /// Keeps the first `rows`, and forgets the rest.
    fn shrink(&mut self, info: &ComponentInfo, rows: usize) {
        let rows = if info.split { rows.next_multiple_of(BLOCK) } else { rows };
        if rows * info.row_bytes >= self.bytes {
            return;
        }
        let mut smaller = Self::empty(info);
        smaller.grow(info, rows);
        // SAFETY: the new allocation is the smaller, and is apart from the old.
        unsafe { ptr::copy_nonoverlapping(self.data, smaller.data, smaller.bytes) };
        mem::replace(self, smaller).free(info);
    }
}

impl SparseSet {
    fn shrink(&mut self) {
        if self.members.is_empty() {
            *self = Self::default();
            return;
        }
        self.drop_empty_pages();
        while self.directory.pop_if(|page| *page == 0).is_some() {}
        self.members.shrink_to_fit();
        self.directory.shrink_to_fit();
        self.pages.shrink_to_fit();
    }
}

impl Tracker {
    fn bytes(&self, journal: &Journal) -> usize {
        let pages = &journal.stamps.0;
        let lists = [&journal.added, &journal.changed, &journal.all_watched];
        pages.iter().flatten().map(|page| size_of_val(&**page)).sum::<usize>()
            + lists.into_iter().map(bytes).sum::<usize>()
            + bytes(pages)
            + bytes(&journal.log)
            + bytes(&self.dirty.words)
            + bytes(&self.dirty.summary)
    }

    fn shrink(&mut self) {
        self.dirty.words.shrink_to_fit();
        self.dirty.summary.shrink_to_fit();
        self.journal.get_mut().shrink_to_fit();
    }
}

impl Graph {
    fn bytes(&self) -> usize {
        self.rings.iter().map(bytes).sum::<usize>()
            + bytes(&self.links)
            + bytes(&self.vacant)
            + self.by_ends.as_ref().map_or(0, |by_ends| by_ends.table.allocation_size())
    }

    /// Makes the same rings again, with no vacant links among them.
    fn shrink(&mut self) {
        let mut packed = Self::new(self.has_many_targets());
        self.in_order().into_iter().for_each(|[source, target]| packed.insert(source, target));
        packed.trim();
        *self = packed;
    }

    fn trim(&mut self) {
        self.rings.iter_mut().for_each(Vec::shrink_to_fit);
        self.links.shrink_to_fit();
    }
}

impl Index {
    fn bytes(&self) -> usize {
        self.members.bytes()
            + self.groups.allocation_size()
            + bytes(&self.hashes)
            + bytes(&self.vacant)
    }

    /// Makes the same groups again, with no vacant numbers among them. It runs no user code.
    fn shrink(&mut self) {
        let mut packed = Self { hasher: self.hasher.clone(), ..Self::new() };
        let mut renumbered = alloc::vec![None; self.hashes.len()];
        for [member, group] in self.members.in_order() {
            packed.ticket = (self.hashes[group as usize], renumbered[group as usize]);
            packed.redeem(member);
            renumbered[group as usize] = packed.members.target(member);
        }
        packed.members.trim();
        packed.hashes.shrink_to_fit();
        *self = packed;
    }
}

fn bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
