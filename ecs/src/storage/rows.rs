//! Adding, moving and removing rows.
//!
//! Invariants, which hold whenever a user's code can run (a `Drop`, an iterator):
//! 1. Row `r` of table `t` holds the live entity whose slot says `(t, r)`, and the reverse.
//! 2. Each column of a table has room for the table's `capacity`, and holds a value in
//!    exactly the table's rows. A sparse column holds one for each member of its set.
//! 3. The members of a sparse set are alive, and their tables carry that set's hint.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;

use super::table::Tables;
use super::{Component, ComponentInfo, Layout, Move, Presence, Store, Table};
use crate::entity::{Allocator, Entity, Place, Slots, Spawned};

/// The entities of a world, and their components.
pub struct Storage {
    pub(crate) slots: Slots,
    pub(crate) stores: Box<[Store]>,
    tables: Tables,
    /// The sparse components. The `n`th has hint bit `n % 64`.
    sparse: Box<[usize]>,
    /// In a cell for `Spawn`, which reserves handles while other systems run.
    pub(crate) allocator: UnsafeCell<Allocator>,
}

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
            allocator: UnsafeCell::default(),
        }
    }

    #[inline]
    pub(crate) fn tables(&self) -> &[Table] {
        &self.tables.list
    }

    /// The table that a move leads to. `edit` makes the same change to a list of components.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        from: usize,
        how: Move,
        edit: impl Fn(&mut Vec<usize>),
    ) -> usize {
        match self.tables.known_move(from, how) {
            Some(to) => to,
            None => self.tables.learn_move(&mut self.stores, from, how, &edit),
        }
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
        for &component in &table.columns {
            self.stores[component].grow(id, capacity);
        }
        table.capacity = capacity;
    }

    /// Brings a reserved handle to life in a new row.
    ///
    /// # Safety
    ///
    /// The handle is this world's, and unused. The caller writes every column of the row.
    #[inline]
    pub(crate) unsafe fn push(&mut self, entity: Entity, table: usize) -> Place {
        let row = self.tables.list[table].entities.len();
        self.reserve(table, row, 1);
        self.slots.occupy(entity, table, row);
        self.tables.list[table].entities.push(entity.index());
        Place { index: entity.index(), table, row }
    }

    /// Makes entities of the `count` rows after a table's last.
    ///
    /// # Safety
    ///
    /// Those rows are within its capacity, and every column of them has been written.
    pub(crate) unsafe fn adopt(&mut self, table: usize, count: usize) -> Spawned {
        let batch = self.allocator.get_mut().reserve_many(count);
        let entities = &mut self.tables.list[table].entities;
        self.slots.occupy_many(&batch, table, entities.len());
        entities.extend(batch.recycled.iter().rev().map(|entity| entity.index()));
        entities.extend(batch.fresh.clone());
        batch
    }

    /// Moves an entity to another table.
    ///
    /// # Safety
    ///
    /// The caller has read out the values for which `to` has no column, and writes the
    /// columns that only `to` has.
    pub(crate) unsafe fn relocate(&mut self, from: Place, to: usize) -> Place {
        let row = self.tables.list[to].entities.len();
        self.reserve(to, row, 1);
        let to = Place { index: from.index, table: to, row };
        let source = &self.tables.list[from.table];
        let (last, hints) = (source.entities.len() - 1, source.sparse_hints);
        for &component in &source.columns {
            let store = &mut self.stores[component];
            let (column, target) = (store.column(from.table), store.column(to.table));
            if target.is_null() {
                // SAFETY: both rows hold values (2).
                unsafe { (store.info.retire_row)(column, from.row, last) };
            } else {
                // SAFETY: as above, and room for the new row was just reserved.
                unsafe { (store.info.move_row)(column, from.row, last, target, to.row) };
            }
            if store.info.toggle {
                store.move_bits(from.table, from.row, last, (!target.is_null()).then_some(to));
            }
        }
        self.close_gap(from);
        let target = &mut self.tables.list[to.table];
        target.entities.push(from.index);
        target.sparse_hints |= hints;
        self.slots.relocate(from.index, to.table, to.row);
        to
    }

    /// Moves a table's last entity into a row that was left, as its columns already have.
    #[inline]
    fn close_gap(&mut self, gap: Place) {
        let entities = &mut self.tables.list[gap.table].entities;
        entities.swap_remove(gap.row);
        if let Some(&moved) = entities.get(gap.row) {
            self.slots.relocate(moved, gap.table, gap.row);
        }
    }

    /// Gives an entity a value, and returns the one that it replaces.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`. Unless that is sparse, the table of `at` has it, and
    /// the row holds a value of it exactly if table `from` has it too.
    #[inline(always)]
    pub(crate) unsafe fn put<C: Component>(
        &mut self,
        component: usize,
        (from, at): (Option<usize>, Place),
        value: C,
        enabled: bool,
    ) -> Option<C> {
        let store = &mut self.stores[component];
        let (table, row, held) = if !C::Presence::SPARSE {
            (at.table, at.row, from.is_some_and(|from| !store.column(from).is_null()))
        } else if let Some(row) = from.and_then(|_| store.sparse.row(at.index)) {
            (0, row, true)
        } else {
            let hints = &mut self.tables.list[at.table].sparse_hints;
            if *hints & store.sparse_hint == 0 {
                *hints |= store.sparse_hint;
            }
            (0, store.push_sparse(at.index), false)
        };
        // SAFETY: the row holds a value, and is overwritten next.
        let old = held.then(|| unsafe { store.read(table, row) });
        // SAFETY: the row is in its column (2).
        unsafe { store.write(table, row, value, enabled) };
        old
    }

    /// Takes a value from an entity, enabled or not.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`.
    #[inline]
    pub(crate) unsafe fn take<C: Component>(&mut self, component: usize, at: Place) -> Option<C> {
        let store = &mut self.stores[component];
        let (table, row) = store.find(C::Presence::SPARSE, at)?;
        if C::Presence::SPARSE {
            let last = store.sparse.members().len() - 1;
            // SAFETY: the row holds a value (2), and is removed next.
            let value = unsafe { store.read(table, row) };
            // SAFETY: both rows are in the column; what ends up in `last` is never dropped.
            unsafe { C::Layout::retire_row(store.column(0), row, last) };
            if C::Presence::TOGGLE {
                store.move_bits(0, row, last, None);
            }
            store.sparse.swap_remove(row);
            return Some(value);
        }
        let how = Move { bundle: 0, detail: component as u64 };
        let to = self.follow(table, how, |set| set.retain(|&other| other != component));
        // Growing may panic, so it must come before the value is copied.
        self.reserve(to, self.tables.list[to].entities.len(), 1);
        // SAFETY: the row holds a value (2), which `relocate` leaves to us.
        let value = unsafe { self.stores[component].read(table, row) };
        // SAFETY: `to` lacks only the column just read, and has no other.
        unsafe { self.relocate(at, to) };
        Some(value)
    }

    /// Despawns an entity, if it is alive.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        let Some(at) = self.slots.find(entity) else { return false };
        self.allocator.get_mut().release(entity);
        let table = &self.tables.list[at.table];
        let last = table.entities.len() - 1;
        let has_more = table.needs_drop || table.sparse_hints != 0;
        for &component in &table.columns {
            let store = &mut self.stores[component];
            // SAFETY: both rows hold values (2).
            unsafe { (store.info.retire_row)(store.column(at.table), at.row, last) };
            if store.info.toggle {
                store.move_bits(at.table, at.row, last, None);
            }
        }
        self.close_gap(at);
        self.slots.vacate(at.index);
        if has_more {
            self.finish_despawn(at, last);
        }
        true
    }

    /// Takes a despawned entity out of the sparse sets, and drops its values. Those of its
    /// table wait in row `last`, just past the end.
    fn finish_despawn(&mut self, at: Place, last: usize) {
        let table = &self.tables.list[at.table];
        let sparse =
            set_bits(table.sparse_hints).flat_map(|bit| self.sparse.iter().skip(bit).step_by(64));
        let tabled = table.columns.iter().filter(|_| table.needs_drop);
        let stores = &mut self.stores;
        for_each_despite_panics(sparse.chain(tabled), |&component| {
            let store = &mut stores[component];
            let (column, row) = if store.info.sparse {
                let Some(row) = store.sparse.row(at.index) else { return };
                let last = store.sparse.members().len() - 1;
                // SAFETY: both rows hold values (2).
                unsafe { (store.info.retire_row)(store.column(0), row, last) };
                if store.info.toggle {
                    store.move_bits(0, row, last, None);
                }
                store.sparse.swap_remove(row);
                (store.column(0), last)
            } else {
                (store.column(at.table), last)
            };
            if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: the value was retired to this row, which is no longer in use.
                unsafe { drop_rows(column, row, 1) };
            }
        });
    }

    /// Despawns every entity, last row first, so that nothing has to move.
    pub(crate) fn clear(&mut self) {
        for table in (0..self.tables.list.len()).rev() {
            while let Some(&index) = self.tables.list[table].entities.last() {
                self.despawn(self.slots.handle(index));
            }
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let tabled = self.tables.list.iter().enumerate().flat_map(|(id, table)| {
            table.columns.iter().map(move |&component| (component, id, table.entities.len()))
        });
        let sparse = self.sparse.iter().map(|&c| (c, 0, self.stores[c].sparse.members().len()));
        for_each_despite_panics(tabled.chain(sparse), |(component, table, rows)| {
            let store = &self.stores[component];
            if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: these rows hold values (2), and each column is visited once.
                unsafe { drop_rows(store.column(table), 0, rows) };
            }
        });
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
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
