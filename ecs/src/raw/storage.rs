//! Adding and moving rows.
//!
//! Invariants, which hold whenever a user's code can run (a `Drop`, an iterator):
//! 1. Row `r` of table `t` holds the live entity whose slot says `(t, r)`, and the reverse.
//! 2. A table's `entities` and each of its columns have room for its `capacity`, and hold a
//!    value in exactly its rows. A sparse column has as much room as its set, and holds a
//!    value for each member.
//! 3. The members of a sparse set are alive, and their tables carry that set's hint.
//! 4. A table's `columns` point where its stores' columns do.
//! 5. A table's `generations` are those of its first entities.
//!
//! A [`Location`] or a table's number that is passed in is a current one of this storage.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::mem::ManuallyDrop;

use super::component::{Component, ComponentInfo, Presence};
use super::layout::Layout;
use super::sparse::push_within_capacity;
use super::store::Store;
use super::table::{Table, TableEdge, Tables};
use crate::collections::set_bits;
use crate::entity::{Allocator, Entity, Location, Slots, Spawned};

/// The entities of a world, and their components.
pub struct Storage {
    pub(crate) slots: Slots,
    pub(crate) stores: Box<[Store]>,
    pub(super) tables: Tables,
    /// The sparse components. The `n`th has hint bit `n % 64`.
    pub(super) sparse: Box<[usize]>,
    /// The table of the last despawn, twice: the first has its bits flipped, so that the
    /// optimiser can't tell that they are the same.
    pub(super) last_despawned: (usize, usize),
    /// The sources that a despawn has yet to take with their targets.
    pub(super) doomed: Vec<Entity>,
    /// In a cell for `Spawn`, which reserves handles while other systems run.
    pub(crate) allocator: UnsafeCell<Allocator>,
}

// SAFETY: the tables only point at the stores' columns, and stores are `Send`.
unsafe impl Send for Storage {}
// SAFETY: only `Spawn` reaches the allocator through `&self`, and the plan runs one at a time.
unsafe impl Sync for Storage {}

impl Storage {
    pub(crate) fn new(components: &mut dyn Iterator<Item = &ComponentInfo>) -> Self {
        let mut sparse = Vec::new();
        let store = |(index, info): (usize, &ComponentInfo)| {
            let hint = u64::from(info.sparse) << (sparse.len() % 64);
            sparse.extend(info.sparse.then_some(index));
            Store::new(*info, hint)
        };
        Self {
            stores: components.enumerate().map(store).collect(),
            slots: Slots::default(),
            tables: Tables::new(),
            sparse: sparse.into(),
            last_despawned: (!0, 0),
            doomed: Vec::new(),
            allocator: UnsafeCell::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &Slots {
        &self.slots
    }

    #[inline(always)]
    pub(crate) fn stores(&self) -> &[Store] {
        &self.stores
    }

    #[inline(always)]
    pub(crate) fn store(&self, component: usize) -> &Store {
        &self.stores[component]
    }

    #[inline]
    pub(crate) fn tables(&self) -> &[Table] {
        &self.tables.list
    }

    /// # Safety
    ///
    /// There is such a table.
    #[inline(always)]
    pub(super) unsafe fn table_mut(&mut self, id: usize) -> &mut Table {
        // SAFETY: the caller's promise.
        unsafe { self.tables.list.get_unchecked_mut(id) }
    }

    /// The table that a move leads to, if it was the last one made from table `from`.
    #[inline(always)]
    pub(crate) fn repeat(&self, from: usize, how: TableEdge) -> Option<usize> {
        let (last, to) = self.tables.list[from].last_move;
        (last == how).then_some(to)
    }

    /// The table that a move leads to. `edit` makes the same change to a list of components.
    pub(crate) fn follow(
        &mut self,
        from: usize,
        how: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        self.tables.follow(&mut self.stores, from, how, edit)
    }

    /// The table for an entity with these components.
    pub(crate) fn table_with(&mut self, components: Vec<usize>) -> usize {
        self.tables.with(components, &mut self.stores)
    }

    /// Makes room for at least `more` rows after the first `used`, and returns the capacity.
    #[inline]
    pub(crate) fn reserve(&mut self, table: usize, used: usize, more: usize) -> usize {
        if self.tables.list[table].capacity - used < more {
            self.grow(table, used + more);
        }
        self.tables.list[table].capacity
    }

    #[cold]
    fn grow(&mut self, id: usize, rows: usize) {
        let table = &mut self.tables.list[id];
        let capacity = rows.max(2 * table.capacity);
        table.entities.reserve_exact(capacity - table.entities.len());
        for column in &mut table.columns {
            let store = &mut self.stores[column.component];
            store.grow(id, capacity);
            column.data = store.column(id);
        }
        table.capacity = capacity;
    }

    /// The row after a table's last, for which there is then room.
    ///
    /// # Safety
    ///
    /// There is such a table.
    #[inline(always)]
    pub(crate) unsafe fn next_row(&mut self, id: usize) -> usize {
        // SAFETY: the caller's promise.
        let table = unsafe { self.table_mut(id) };
        let row = table.entities.len();
        if row == table.capacity {
            self.grow(id, row + 1);
        }
        row
    }

    /// Brings a reserved handle to life in a new row.
    ///
    /// # Safety
    ///
    /// The handle is this world's, and unused. There is such a table, and the caller writes
    /// every column of the row.
    #[inline(always)]
    pub(crate) unsafe fn push(&mut self, entity: Entity, table: usize) -> Location {
        // SAFETY: the caller's promise.
        let row = unsafe { self.next_row(table) };
        // SAFETY: as above.
        unsafe { self.fill_row(entity, table, row) };
        Location { index: entity.index(), table, row }
    }

    /// The second half of [`push`](Self::push).
    ///
    /// # Safety
    ///
    /// As for that, and `row` has just come from [`next_row`](Self::next_row).
    #[inline(always)]
    pub(crate) unsafe fn fill_row(&mut self, entity: Entity, table: usize, row: usize) {
        // SAFETY: the caller's promise.
        let entities = unsafe { self.table_mut(table) }.entities.as_mut_ptr();
        // This may panic as it grows, so the table changes only after it.
        self.slots.occupy(entity, table, row);
        // SAFETY: `next_row` made room.
        unsafe {
            entities.add(row).write(entity.index());
            self.table_mut(table).entities.set_len(row + 1);
        }
    }

    /// Makes entities of the `count` rows after a table's last.
    ///
    /// # Safety
    ///
    /// Those rows are within its capacity, and every column of them has been written.
    pub(crate) unsafe fn adopt(&mut self, table: usize, count: usize) -> Spawned {
        let batch = self.allocator.get_mut().reserve_many(count);
        let entities = &mut self.tables.list[table].entities;
        let occupy = |slots: &mut Slots, entities: &mut Vec<u32>, entity: Entity| {
            slots.occupy(entity, table, entities.len());
            entities.push(entity.index());
        };
        batch.recycled.iter().rev().for_each(|&entity| occupy(&mut self.slots, entities, entity));
        if self.slots.occupy_unused(batch.fresh.clone(), table, entities.len()) {
            entities.extend(batch.fresh.clone());
        } else {
            let fresh = batch.clone().skip(batch.recycled.len());
            fresh.for_each(|entity| occupy(&mut self.slots, entities, entity));
        }
        batch
    }

    /// Moves an entity to another table.
    ///
    /// # Safety
    ///
    /// There is such a table. The caller has read out the values for which it has no column,
    /// and writes the columns that only it has.
    pub(crate) unsafe fn relocate(&mut self, from: Location, to: usize) -> Location {
        // SAFETY: the caller's promise.
        let to = Location { index: from.index, table: to, row: unsafe { self.next_row(to) } };
        let source = &self.tables.list[from.table];
        let (last, hints) = (source.entities.len() - 1, source.sparse_hints);
        for column in &source.columns {
            let target = self.stores[column.component].column(to.table);
            if target.is_null() {
                // SAFETY: both rows hold values (2, 4).
                unsafe { (column.retire_row)(column.data, from.row, last) };
            } else {
                // SAFETY: as above, and `next_row` made room.
                unsafe { (column.move_row)(column.data, from.row, last, target, to.row) };
            }
        }
        if source.has_toggles {
            self.move_bits(from, last, Some(to));
        }
        // SAFETY: both tables exist, the entity is in `from`, and `next_row` made room.
        unsafe {
            self.close_gap(from, last);
            let target = self.table_mut(to.table);
            push_within_capacity(&mut target.entities, from.index);
            target.sparse_hints |= hints;
        }
        self.slots.relocate(from.index, to.table, to.row);
        to
    }

    /// Moves the enabled bits of a row that leaves its table, and those of `last` into it.
    pub(super) fn move_bits(&mut self, from: Location, last: usize, to: Option<Location>) {
        for column in &self.tables.list[from.table].columns {
            let store = &mut self.stores[column.component];
            if store.info.toggle {
                let to = to.filter(|to| !store.column(to.table).is_null());
                store.move_bits(from.table, from.row, last, to);
            }
        }
    }

    /// Moves a table's last entity into a row that was left, as its columns already have. If
    /// that is the one that left, its slot is for the caller to set afterwards.
    ///
    /// # Safety
    ///
    /// The gap is a row of a table whose last row is `last`.
    #[inline(always)]
    pub(super) unsafe fn close_gap(&mut self, gap: Location, last: usize) {
        // SAFETY: the caller's promise.
        let moved = unsafe {
            let entities = &mut self.table_mut(gap.table).entities;
            let moved = *entities.get_unchecked(last);
            *entities.get_unchecked_mut(gap.row) = moved;
            entities.set_len(last);
            moved
        };
        self.slots.set_row(moved, gap.row);
        // SAFETY: the caller's promise.
        let generations = unsafe { &mut self.tables.list.get_unchecked_mut(gap.table).generations };
        if gap.row < generations.len() {
            if generations.len() > last {
                generations.swap_remove(gap.row);
            } else {
                generations[gap.row] = self.slots.handle(moved).generation();
            }
        }
    }

    /// Notes a write to a tracked component of the entities in these lanes. It is one call, so that
    /// the guards which make it stay small enough to be inlined.
    #[inline(never)]
    pub(crate) fn mark_lanes(&self, component: usize, entities: &[u32], lanes: u64) {
        if lanes != 0 {
            self.stores[component].tracker().dirty.mark_lanes(entities, lanes);
        }
    }

    /// Brings the generations of some tables up to date. `tables` gives a bit for each of the 64
    /// from a word's first.
    pub(crate) fn cache_generations(&mut self, tables: &dyn Fn(&Self, usize) -> u64) {
        for word in 0..self.tables.list.len().div_ceil(64) {
            for id in set_bits(tables(self, word)).map(|bit| word * 64 + bit) {
                let Some(table) = self.tables.list.get_mut(id) else { return };
                let new = table.entities[table.generations.len()..].iter();
                table.generations.extend(new.map(|&index| self.slots.handle(index).generation()));
            }
        }
    }

    /// Gives an entity a value, and returns the one that it replaces. If that is indexed, its
    /// entry has just been prepared.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`. Unless that is sparse, the table of `at` has it, and
    /// the row holds a value of it exactly if table `from` has it too.
    #[inline(always)]
    pub(crate) unsafe fn put<C: Component>(
        &mut self,
        component: usize,
        (from, at): (Option<usize>, Location),
        value: C,
        enabled: bool,
    ) -> Option<C> {
        // SAFETY: the caller's promise.
        let store = unsafe { self.stores.get_unchecked_mut(component) };
        let (table, (column, row, held)) = if C::Presence::SPARSE {
            // SAFETY: the entity is in this table.
            let hints = unsafe { &mut self.tables.list.get_unchecked_mut(at.table).sparse_hints };
            if *hints & store.sparse_hint == 0 {
                core::hint::cold_path();
                *hints |= store.sparse_hint;
            }
            (0, store.insert_sparse(at.index))
        } else {
            let held = from.is_some_and(|from| !store.column(from).is_null());
            // SAFETY: the caller's promise.
            (at.table, (unsafe { store.column_of(at.table) }, at.row, held))
        };
        if C::Presence::TOGGLE {
            store.set_enabled(table, row, enabled);
        }
        if C::TRACKED {
            store.note_put(at.index, held);
        }
        if const { C::ROLE.is_indexed() }
            && let Some(index) = &mut store.index
        {
            index.redeem(at.index);
        }
        // SAFETY: the row is in its column (2). If it holds a value, that is read only once.
        unsafe {
            let address = C::Layout::row(column, row);
            let old = if held { Some(C::Layout::read(address)) } else { None };
            C::Layout::write(address, value);
            old
        }
    }

    /// Takes a value from an entity, enabled or not.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`.
    #[inline(always)]
    pub(crate) unsafe fn take<C: Component>(
        &mut self,
        component: usize,
        at: Location,
    ) -> Option<C> {
        // SAFETY: the caller's promise.
        let store = unsafe { self.stores.get_unchecked_mut(component) };
        if const { C::ROLE.is_indexed() }
            && let Some(index) = &mut store.index
        {
            index.leave(at.index);
        }
        if C::Presence::SPARSE {
            // SAFETY: a sparse store has this column.
            let column = unsafe { store.column_of(0) };
            let (row, last) = store.sparse.remove(at.index)?;
            if C::Presence::TOGGLE {
                store.move_bits(0, row, last, None);
            }
            // SAFETY: both rows hold values (2). What ends up in `last` is never dropped.
            return Some(unsafe {
                let value = C::Layout::read(C::Layout::row(column, row));
                C::Layout::retire_row(column, row, last);
                value
            });
        }
        store.find(false, at)?;
        let how = TableEdge { bundle: 0, detail: component as u64 };
        let to = self.repeat(at.table, how).unwrap_or_else(|| {
            self.follow(at.table, how, &|set| set.retain(|&other| other != component))
        });
        // SAFETY: the row holds a value (2). `to` lacks only that column, and has no other.
        // Growing may panic, so the copy isn't ours to drop until the entity has left.
        unsafe {
            let address = self.stores.get_unchecked(component).address::<C>(at.table, at.row);
            let value = ManuallyDrop::new(C::Layout::read(address));
            self.relocate(at, to);
            Some(ManuallyDrop::into_inner(value))
        }
    }
}
