//! The storage of a world: adding, moving and removing rows, and linking entities.
//!
//! Invariants, which hold whenever a user's code can reach the world:
//! 1. Row `r` of table `t` holds the live entity whose slot says `(t, r)`, and the reverse.
//! 2. A table's `entities` and each of its columns have room for its `capacity`, and hold a
//!    value in exactly its rows. A sparse column has as much room as its set, and holds a
//!    value for each member.
//! 3. The members of a sparse set are alive, and their tables carry that set's hint.
//! 4. A table's `columns` point where its stores' columns do.
//! 5. A table's `generations` are those of its first entities.
//! 6. Both ends of a link are alive, and their tables carry the hint of the relation's store.
//! 7. A journal has stamps for exactly the entities that have its component.
//!
//! A [`Location`] or a table's number that `raw` passes in is a current one of this storage. The
//! rest of the crate never gets a `&mut Storage`.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;

use super::column::ComponentInfo;
use super::store::{Store, Table, TableEdge, Tables};
use crate::collections::SparseSet;
use crate::collections::{BorrowLog, Channel, Dirty, Graph, ValueIndex, set_bits};
use crate::entity::{Allocator, Entity, Location, Slots, Spawned};
use crate::error::Error;
use crate::events::TimerQueue;
use crate::meta::Rules;
use crate::progress::Journal;

/// The entities of a world, and their components.
pub struct Storage {
    pub(super) slots: Slots,
    pub(super) stores: Box<[Store]>,
    pub(super) tables: Tables,
    /// The sparse components. The `n`th has hint bit `n % 64`.
    pub(super) sparse: Box<[usize]>,
    /// The table of the last despawn, twice. The first copy has its bits flipped, so that the
    /// optimiser can't tell that the two are the same.
    pub(super) last_despawned: (usize, usize),
    /// The sources that a despawn has yet to take with their targets.
    pub(super) cascading: Vec<Entity>,
    /// In a cell for `Spawn`, which reserves handles while other systems run.
    pub(super) allocator: UnsafeCell<Allocator>,
    /// The indices of the resources that systems have borrowed.
    pub(super) resource_borrows: BorrowLog,
}

// SAFETY: the tables only point at the stores' columns, and stores are `Send`.
unsafe impl Send for Storage {}
// SAFETY: only `Spawn` reaches the allocator through `&self`, and the plan runs one at a time.
unsafe impl Sync for Storage {}

/// The impls of `Send` and `Sync` in `raw` also cover these safe types.
const _: fn() = || {
    fn thread_safe<T: Send + Sync>() {}
    thread_safe::<(Slots, Allocator, BorrowLog, Dirty, Graph, Journal, SparseSet, ValueIndex)>();
    thread_safe::<(Channel<u8>, TimerQueue<u8>)>();
};

impl Storage {
    pub(super) fn new(components: &mut dyn Iterator<Item = &ComponentInfo>) -> Self {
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
            cascading: Vec::new(),
            allocator: UnsafeCell::default(),
            resource_borrows: BorrowLog::default(),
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
        // SAFETY: `id` is the number of a table, and so is within the list.
        unsafe { self.tables.list.get_unchecked_mut(id) }
    }

    /// The table that an edge leads to, if it was the last one taken from table `from`.
    #[inline(always)]
    pub(super) fn cached_edge_target(&self, from: usize, edge: TableEdge) -> Option<usize> {
        let (last, to) = self.tables.list[from].last_edge;
        (last == edge).then_some(to)
    }

    /// The table that an edge leads to, if the edge has been taken from table `from`.
    #[inline(always)]
    pub(super) fn known_edge(&mut self, from: usize, edge: TableEdge) -> Option<usize> {
        self.cached_edge_target(from, edge).or_else(|| {
            core::hint::cold_path();
            self.tables.known_edge(from, edge)
        })
    }

    /// The table that an edge leads to. `edit` makes the same change to a list of components.
    pub(super) fn edge_target(
        &mut self,
        from: usize,
        edge: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        self.tables.edge_target(&mut self.stores, from, edge, edit)
    }

    /// The table for an entity with these components.
    pub(super) fn table_with(&mut self, components: Vec<usize>) -> usize {
        self.tables.with(components, &mut self.stores)
    }

    /// Makes room for at least `more` rows after the first `used`, and returns the capacity.
    #[inline]
    pub(super) fn reserve(&mut self, table: usize, used: usize, more: usize) -> usize {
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
    pub(super) unsafe fn next_row(&mut self, id: usize) -> usize {
        // SAFETY: `id` is the number of a table, as this function requires.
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
    /// There is such a table, and the caller writes every column of the row.
    #[inline(always)]
    pub(super) unsafe fn push(&mut self, entity: Entity, table: usize) -> Location {
        // SAFETY: the table exists, and (2) is restored when the caller writes the row.
        let row = unsafe { self.next_row(table) };
        // SAFETY: `next_row` has just given this row, and nothing has changed the table since.
        unsafe { self.fill_row(entity, table, row) };
        Location { index: entity.index(), table, row }
    }

    /// The second half of [`push`](Self::push).
    ///
    /// # Safety
    ///
    /// As for `push`, and `row` has just come from [`next_row`](Self::next_row).
    #[inline(always)]
    pub(super) unsafe fn fill_row(&mut self, entity: Entity, table: usize, row: usize) {
        // SAFETY: the table exists, since `next_row` found a row in it.
        let entities = unsafe { self.table_mut(table) }.entities.as_mut_ptr();
        // This may panic as it grows, so the table changes only after it.
        self.slots.occupy(entity, table, row);
        // SAFETY: `next_row` made room for the row (2), and every earlier row has its entity.
        unsafe {
            entities.add(row).write(entity.index());
            self.table_mut(table).entities.set_len(row + 1);
        }
    }

    /// Makes entities of the `count` rows after a table's last.
    ///
    /// # Safety
    ///
    /// Those rows are within the table's capacity, and every column of them has been written.
    pub(super) unsafe fn commit_rows(&mut self, table: usize, count: usize) -> Spawned {
        let batch = self.allocator.get_mut().reserve_many(count);
        assert!(batch.recycled.len() + batch.fresh.len() == count);
        let entities = &mut self.tables.list[table].entities;
        let recycled = batch.recycled.iter().rev();
        // Each recycled index is below the fresh ones.
        self.slots.make_vacant(batch.fresh.start as usize);
        self.slots.occupy_all(recycled.clone(), table, entities.len());
        entities.extend(recycled.map(|entity| entity.index()));
        if self.slots.occupy_unused(batch.fresh.clone(), table, entities.len()) {
            entities.extend(batch.fresh.clone());
        } else {
            for entity in batch.clone().skip(batch.recycled.len()) {
                self.slots.occupy(entity, table, entities.len());
                entities.push(entity.index());
            }
        }
        batch
    }

    /// Moves an entity to another table.
    ///
    /// # Safety
    ///
    /// There is a table `to`. The caller has read out the values for which `to` has no column, and
    /// writes the columns that only `to` has.
    pub(super) unsafe fn relocate(&mut self, from: Location, to: usize) -> Location {
        // SAFETY: `to` is the number of a table, as this function requires.
        let to = Location { index: from.index, table: to, row: unsafe { self.next_row(to) } };
        let source = &self.tables.list[from.table];
        let (last, hints) = (source.entities.len() - 1, source.sparse_hints);
        for column in &source.columns {
            let target = self.stores[column.component].column(to.table);
            if target.is_null() {
                // SAFETY: `data` is the table's column (4), in which both rows hold values (2).
                unsafe { (column.retire_row)(column.data, from.row, last) };
            } else {
                // SAFETY: both rows of the source hold values (2, 4). `target` is the same
                // component's column in another table, where `next_row` made room.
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
            target.entities.as_mut_ptr().add(to.row).write(from.index);
            target.entities.set_len(to.row + 1);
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

    /// Moves a table's last entity into a vacated row. If the last entity is the one that left, the
    /// caller sets its slot afterwards.
    ///
    /// # Safety
    ///
    /// The gap is a row of a table whose last row is `last`.
    #[inline(always)]
    pub(super) unsafe fn close_gap(&mut self, gap: Location, last: usize) {
        // SAFETY: the table exists and `gap.row <= last < entities.len()`. The entity that is cut
        // off the end has just been copied into the gap.
        let moved = unsafe {
            let entities = &mut self.table_mut(gap.table).entities;
            let moved = *entities.get_unchecked(last);
            *entities.get_unchecked_mut(gap.row) = moved;
            entities.set_len(last);
            moved
        };
        self.slots.set_row(moved, gap.row);
        // SAFETY: the gap is in a table that exists.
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

    /// Brings the cached generations of some tables up to date. `tables(storage, word)` gives a bit
    /// for each of the 64 tables from `64 * word`.
    pub(crate) fn cache_generations(&mut self, tables: &dyn Fn(&Self, usize) -> u64) {
        for word in 0..self.tables.list.len().div_ceil(64) {
            for id in set_bits(tables(self, word)).map(|bit| word * 64 + bit) {
                let Some(table) = self.tables.list.get_mut(id) else { return };
                let new = table.entities[table.generations.len()..].iter();
                table.generations.extend(new.map(|&index| self.slots.handle(index).generation()));
            }
        }
    }
}

/// Consecutive rows of one column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnRun {
    pub(super) component: usize,
    pub(super) table: usize,
    pub(super) first: usize,
    pub(super) rows: usize,
}

impl Storage {
    /// All the rows that hold a value which takes memory, or needs a drop.
    pub(super) fn column_runs(&self) -> impl Iterator<Item = ColumnRun> {
        let run = |component, table, rows| ColumnRun { component, table, first: 0, rows };
        let tabled = self.tables.list.iter().enumerate().flat_map(move |(id, table)| {
            table.columns.iter().map(move |column| run(column.component, id, table.entities.len()))
        });
        let members = |component: usize| self.stores[component].sparse.members().len();
        let sparse =
            self.sparse.iter().map(move |&component| run(component, 0, members(component)));
        tabled.chain(sparse).filter(|run| run.rows != 0)
    }

    /// Each column of a component that has values: its table, and the entity in each row.
    pub(crate) fn columns_of(&self, component: usize) -> impl Iterator<Item = (usize, &[u32])> {
        let store = &self.stores[component];
        let tables = if store.info.sparse { &[] } else { self.tables() };
        let tabled = tables.iter().map(|table| &*table.entities).enumerate();
        let tabled = tabled.filter(|(table, _)| !store.column(*table).is_null());
        tabled.chain([(0, store.sparse.members())]).filter(|(_, entities)| !entities.is_empty())
    }

    /// The error for a call about a component that names a dead entity. Only the name is a call, so
    /// the optimiser sees that the result is an error, and keeps this path out of a caller's loop.
    #[inline(always)]
    pub(super) fn no_such_entity(&self, entity: Entity, component: usize) -> Error {
        Error::NoSuchEntity { entity, component: Some(self.name_of(component)) }
    }

    #[cold]
    pub(super) fn name_of(&self, component: usize) -> &'static str {
        self.stores[component].info.display_name()
    }

    /// Whether a component's rules would hold for the entity at `at`, or for a new one. `change`
    /// says whether a component will be present, for those that are about to change. An error
    /// names `entity`.
    pub(crate) fn check_rules(
        &self,
        rules: &Rules,
        at: Option<Location>,
        entity: Option<Entity>,
        component: usize,
        change: &dyn Fn(usize) -> Option<bool>,
    ) -> Result<(), Error> {
        let stores = &self.stores;
        let present = |index| change(index).or_else(|| stores[index].state(at?)).unwrap_or(false);
        let Some(rule) = rules.first_broken(component, present) else { return Ok(()) };
        let [component, other] =
            [rule.subject, rule.other].map(|member| self.name_of(member.index()));
        Err(if rule.requires {
            Error::Requires { entity, component, required: other }
        } else {
            Error::Excludes { entity, component, excluded: other }
        })
    }

    /// The rows that a table has room for.
    pub(crate) fn capacity(&self, table: usize) -> usize {
        self.tables.list[table].capacity
    }

    /// The tables that have no rows. Table 0 is always there, and doesn't count.
    pub(crate) fn count_empty_tables(&self) -> usize {
        self.tables().iter().skip(1).filter(|table| table.entities.is_empty()).count()
    }

    /// Removes the empty tables, and returns how many there were. It moves no row.
    #[inline]
    pub(super) fn remove_empty_tables(&mut self) -> usize {
        let count = self.count_empty_tables();
        if count == 0 {
            return 0;
        }
        self.tables.remove_empty(&mut self.stores);
        for (id, table) in self.tables.list.iter().enumerate() {
            for (row, &index) in table.entities.iter().enumerate() {
                self.slots.relocate(index, id, row);
            }
        }
        count
    }

    /// Frees spare memory. Every row, table, slot and free handle keeps its position.
    #[inline]
    pub(super) fn shrink_to_fit(&mut self) {
        for (id, table) in self.tables.list.iter_mut().enumerate() {
            table.capacity = table.entities.len();
            table.entities.shrink_to_fit();
            table.generations = Vec::new();
            for column in &mut table.columns {
                let store = &mut self.stores[column.component];
                // SAFETY: the table's capacity was just cut to its rows (2), and the next line
                // corrects its copy of the address (4).
                unsafe { store.shrink_column(id, table.capacity) };
                column.data = store.column(id);
            }
        }
        self.tables.shrink_to_fit();
        self.stores.iter_mut().for_each(Store::shrink_bookkeeping);
        self.slots.shrink_to_fit();
        self.allocator.get_mut().free.shrink_to_fit();
        self.cascading.shrink_to_fit();
        // The journals come last, as they run the `Drop` of removed values.
        for tracker in self.stores.iter_mut().flat_map(|store| &mut store.tracker) {
            tracker.dirty.shrink_to_fit();
            tracker.journal.get_mut().shrink_to_fit();
        }
    }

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
        // SAFETY: a live entity's slot names a table that exists (1).
        let table = unsafe { self.table_mut(at.table) };
        let is_plain = !(table.needs_drop | table.has_toggles | (table.sparse_hints != 0));
        // SAFETY: the entity was in this row (1), and its slot has just been vacated.
        unsafe {
            if is_plain {
                self.remove_row(entity, at);
            } else {
                self.despawn_slow_path(entity, at.table, at.row);
            }
        }
        true
    }

    /// Takes a row out of its table. It returns the table's old last row, in which the removed
    /// values wait to be dropped.
    ///
    /// # Safety
    ///
    /// `at` is the row of this entity, whose slot was just vacated.
    #[inline(always)]
    unsafe fn remove_row(&mut self, entity: Entity, at: Location) -> usize {
        // SAFETY: the entity is still in the row, so the table exists and has a last row. Both rows
        // hold values (2) in the columns that the table points at (4).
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
    /// The location comes in pieces, or the common path would have to put it in memory.
    ///
    /// # Safety
    ///
    /// As for [`remove_row`](Self::remove_row).
    #[inline(never)]
    unsafe fn despawn_slow_path(&mut self, entity: Entity, table: usize, row: usize) {
        /// Finishes a cascade even if a `Drop` panics on the way.
        struct Cascade<'a>(&'a mut Storage);

        impl Drop for Cascade<'_> {
            fn drop(&mut self) {
                self.0.finish_cascade();
            }
        }

        let cascade = Cascade(self);
        // SAFETY: the entity is in this row, and its slot is vacant.
        unsafe { cascade.0.remove_entity(entity, Location { index: entity.index(), table, row }) };
        cascade.0.finish_cascade();
        core::mem::forget(cascade);
    }

    /// Despawns the queued sources level by level, so that no entity's loads wait for those of the
    /// entity before. After a panic it starts again, and skips the entities that have gone.
    #[inline]
    fn finish_cascade(&mut self) {
        let mut next = 0;
        while let Some(&entity) = self.cascading.get(next) {
            next += 1;
            if let Some(at) = self.slots.vacate(entity) {
                // SAFETY: the entity was in this row (1), and its slot has just been vacated.
                unsafe { self.remove_entity(entity, at) };
            }
        }
        self.cascading.clear();
    }

    /// Cuts the links of an entity that is going, and takes it out of the sparse components'
    /// indices. It runs no user code, and says whether the entity may have a sparse value.
    #[inline(always)]
    fn detach(&mut self, entity: Entity, at: Location) -> bool {
        let mut may_have_value = false;
        for mut nth in set_bits(self.tables.list[at.table].sparse_hints) {
            while let Some(&component) = self.sparse.get(nth) {
                nth += 64;
                let store = &mut self.stores[component];
                if store.links.is_some() {
                    let cascade = |source| self.cascading.push(self.slots.handle(source));
                    may_have_value |= store.cut_links_of(entity, &self.slots, cascade);
                    continue;
                }
                may_have_value = true;
                if let Some(index) = &mut store.index {
                    index.remove(at.index);
                }
            }
        }
        may_have_value
    }

    /// Removes all that is left of an entity whose slot was just vacated.
    ///
    /// # Safety
    ///
    /// As for [`remove_row`](Self::remove_row).
    #[inline(always)]
    unsafe fn remove_entity(&mut self, entity: Entity, at: Location) {
        let may_have_sparse = self.detach(entity, at);
        let table = &self.tables.list[at.table];
        // SAFETY: `detach` moves no row, so the entity is still in this one, with a vacant slot.
        unsafe {
            if may_have_sparse | table.needs_drop | table.has_toggles {
                self.drop_values(entity, at.table, at.row);
            } else {
                self.remove_row(entity, at);
            }
        }
    }

    /// Removes the row of an entity that is detached, and disposes of its values.
    ///
    /// # Safety
    ///
    /// As for [`remove_row`](Self::remove_row).
    #[inline(never)]
    unsafe fn drop_values(&mut self, entity: Entity, table: usize, row: usize) {
        let at = Location { index: entity.index(), table, row };
        for column in &self.tables.list[table].columns {
            let store = &mut self.stores[column.component];
            if let Some(index) = &mut store.index {
                index.remove(at.index);
            }
            if let Some(tracker) = &mut store.tracker {
                // SAFETY: the row holds a value (2), and a tracked value isn't dropped below.
                unsafe { tracker.take_row(entity, column.data, row) };
            }
        }
        // SAFETY: the entity was in this row (1), and its slot has just been vacated.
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
            if store.links.is_some() {
                return store.drop_cut_links();
            }
            let (column, row) = if store.info.sparse {
                let Some((row, last)) = store.sparse.remove(at.index) else { return };
                let column = store.column(0);
                if let Some(tracker) = &mut store.tracker {
                    // SAFETY: the member's row holds a value (2), and a tracked value isn't dropped
                    // below.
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
pub(super) fn for_each_despite_panics<I: Iterator>(items: I, visit: impl FnMut(I::Item)) {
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
