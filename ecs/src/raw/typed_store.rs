//! Typed borrows of a whole store.
//!
//! Invariant, which follows (1) to (7) in `storage.rs`, and (8) and (9) in `guard.rs`:
//! 10. A [`StoreRef`] or a [`StoreMut`] is of the store of `C`. Nothing else writes that store's
//!     values or journal while it is borrowed.

use core::hash::Hash;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::column::{removals_of, removals_of_mut};
use super::component::{Component, Presence};
use super::guard::Ref;
use super::layout::ColumnLayout;
use super::storage::Storage;
use super::store::{Store, TableEdge};
use crate::collections::{Channel, Dirty};
use crate::entity::{Entity, Location, Slots};
use crate::error::Error;
use crate::progress::{Journal, Removal};

/// The store of the component `C`, whose values and journal nothing writes during `'w`.
pub struct StoreRef<'w, C> {
    storage: &'w Storage,
    store: &'w Store,
    component: PhantomData<fn(C) -> C>,
}

always_copy!(StoreRef<'_, C>);

impl<'w, C: Component> StoreRef<'w, C> {
    /// # Safety
    ///
    /// `component` is the index of `C` in this storage, and nothing writes its values or its
    /// journal during `'w`.
    #[inline(always)]
    pub(super) unsafe fn at(storage: &'w Storage, component: usize) -> Self {
        // SAFETY: the index of `C` is that of a store.
        let store = unsafe { storage.stores.get_unchecked(component) };
        Self { storage, store, component: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn slots(self) -> &'w Slots {
        &self.storage.slots
    }

    /// The value of the live entity with this index, enabled or not.
    #[inline]
    pub(crate) fn get(self, index: u32) -> Option<Ref<'w, C>> {
        let (table, row) = self.store.find(C::Presence::SPARSE, self.slots().find_index(index)?)?;
        // SAFETY: the row of a live entity holds a value (2), which is a `C` that nothing writes
        // during `'w` (10).
        Some(unsafe { Ref::new(self.store.address::<C>(table, row)) })
    }

    /// The entities whose enabled value has this borrowed form. It panics unless `C` is indexed.
    pub(crate) fn find_by_value<K: Hash + Eq + ?Sized>(
        self,
        value: &K,
    ) -> impl DoubleEndedIterator<Item = Entity> + Clone + use<'w, C, K>
    where
        C: core::borrow::Borrow<K>,
    {
        let (index, slots) = (self.store.index(), self.slots());
        let is_enabled = move |&member: &u32| {
            !C::Presence::TOGGLE || self.store.state(slots.location(member)) == Some(true)
        };
        let group = self.find_group(index.hash(value), |other| other.borrow() == value);
        index.members(group).filter(is_enabled).map(|member| slots.handle(member))
    }

    /// The group of the index whose value has this hash and satisfies `is_wanted`.
    #[inline]
    fn find_group(self, hash: u64, is_wanted: impl Fn(&C) -> bool) -> Option<u32> {
        self.store.index().find(hash, |first| self.get(first).is_some_and(|it| is_wanted(&it)))
    }

    /// Hashes a value of an indexed component, and finds the group of its equals.
    fn search(self, value: &C) -> (u64, Option<u32>) {
        let compare = C::COMPARE.expect("the component is indexed");
        let hash = (compare.hash)(self.store.index().hasher(), value);
        (hash, self.find_group(hash, |other| (compare.equal)(other, value)))
    }

    /// This method, `dirty` and `removals` panic unless `C` is tracked.
    #[inline]
    pub(crate) fn journal(self) -> &'w Journal {
        // SAFETY: nothing writes the journal during `'w` (10).
        unsafe { &*self.store.tracker().journal.get() }
    }

    #[inline]
    pub(crate) fn dirty(self) -> &'w Dirty {
        &self.store.tracker().dirty
    }

    #[inline]
    pub(crate) fn removals(self) -> &'w Channel<Removal<C>> {
        // SAFETY: the journal is that of the store of `C` (10).
        unsafe { removals_of(self.journal()) }
    }
}

/// The store of the component `C`, with the rest of a storage that is borrowed mutably.
pub struct StoreMut<'w, C> {
    storage: &'w mut Storage,
    index: usize,
    component: PhantomData<fn(C) -> C>,
}

impl<'w, C: Component> StoreMut<'w, C> {
    /// # Safety
    ///
    /// `index` is that of `C` in this storage.
    #[inline(always)]
    pub(super) unsafe fn at(storage: &'w mut Storage, index: usize) -> Self {
        Self { storage, index, component: PhantomData }
    }

    #[inline(always)]
    pub(super) fn index(&self) -> usize {
        self.index
    }

    #[inline(always)]
    fn shared(&self) -> StoreRef<'_, C> {
        // SAFETY: the index is that of `C` (10), and the storage stays borrowed from `self`.
        unsafe { StoreRef::at(self.storage, self.index) }
    }

    fn journal(self) -> &'w mut Journal {
        let tracker = self.storage.stores[self.index].tracker.as_mut();
        tracker.expect("the component is tracked").journal.get_mut()
    }

    /// The removed values of a tracked component, which wait for their readers.
    pub(crate) fn removals(self) -> &'w mut Channel<Removal<C>> {
        // SAFETY: the journal is that of the store of `C` (10).
        unsafe { removals_of_mut(self.journal()) }
    }

    /// Drops the removed values of a tracked component that have been read.
    pub(crate) fn trim_removals(self) {
        self.journal().trim_removals();
    }

    /// Makes a value the index's pending entry. It returns the value's hash, and the first entity
    /// that has an equal one.
    pub(super) fn prepare_entry(&mut self, value: &C) -> (u64, Option<Entity>) {
        let (hash, group) = self.shared().search(value);
        (hash, self.set_pending(hash, group))
    }

    fn set_pending(&mut self, hash: u64, group: Option<u32>) -> Option<Entity> {
        let index = self.storage.stores[self.index].index.as_mut()?;
        index.prepare(hash, group);
        Some(self.storage.slots.handle(index.members(group).next()?))
    }

    /// Adds an entity's loaded value, if it has one, to the index. It returns the first other
    /// entity that has an equal value.
    pub(super) fn index_value(mut self, index: u32) -> Option<Entity> {
        let (hash, group) = self.shared().search(&*self.shared().get(index)?);
        let first = self.set_pending(hash, group);
        self.storage.stores[self.index].index.as_mut()?.commit(index);
        first.filter(|first| first.index() != index)
    }

    #[inline(always)]
    fn find(&self, entity: Entity) -> Result<Location, Error> {
        let storage = &*self.storage;
        storage.slots.find(entity).ok_or_else(|| storage.no_such_entity(entity, self.index))
    }

    #[inline(always)]
    fn missing(storage: &Storage, entity: Entity, component: usize) -> Error {
        Error::MissingComponent { entity, component: storage.name_of(component) }
    }

    #[inline]
    pub(crate) fn set_enabled(self, entity: Entity, on: bool) -> Result<(), Error> {
        let (at, store) = (self.find(entity)?, &mut self.storage.stores[self.index]);
        if !store.toggle((C::Presence::SPARSE, C::TRACKED), at, on) {
            return Err(Self::missing(self.storage, entity, self.index));
        }
        Ok(())
    }

    /// Removes an entity's value, enabled or not, if it is alive and has one. The value is inside the
    /// result, unless the journal keeps it.
    #[inline(always)]
    pub(super) fn take(mut self, entity: Entity) -> Option<Option<C>> {
        let at = self.storage.slots.find(entity)?;
        // SAFETY: the location has just been looked up.
        let value = unsafe { self.take_at(at) }?;
        Some(self.record_removal(entity, value))
    }

    /// As [`take`](Self::take), but the entity stays in its table. This runs none of the user's code.
    ///
    /// # Safety
    ///
    /// The entity is at `at`. Unless `C` is sparse, the caller moves it to a table that lacks `C`
    /// before any of the user's code runs.
    #[inline(always)]
    pub(super) unsafe fn extract(mut self, entity: Entity, at: Location) -> Option<C> {
        // SAFETY: `at` is current, and the caller gives the row's copy of the value up.
        let value = unsafe { self.read_out(at) }?;
        self.record_removal(entity, ManuallyDrop::into_inner(value))
    }

    /// Returns the value, unless `C` is tracked and anything reads its removals.
    #[inline(always)]
    fn record_removal(self, entity: Entity, value: C) -> Option<C> {
        if const { !C::TRACKED } {
            return Some(value);
        }
        let journal = self.journal();
        let added = journal.note_removed(entity.index());
        // SAFETY: the journal is that of the store of `C` (10).
        let removals = unsafe { removals_of_mut(journal) };
        if !removals.has_readers() {
            return Some(value);
        }
        removals.push(Removal { entity, added, value });
        None
    }

    /// Gives an entity a value, and returns the value that it replaces. If `C` is indexed, the
    /// value's entry has just been prepared. This never unwinds.
    ///
    /// # Safety
    ///
    /// `at` is current. Unless `C` is sparse, the table of `at` has `C`, and the row holds a value
    /// exactly if table `from` has `C` too.
    #[inline(always)]
    pub(super) unsafe fn put(
        self,
        (from, at): (Option<usize>, Location),
        value: C,
        enabled: bool,
    ) -> Option<C> {
        let (storage, component) = (&mut *self.storage, self.index);
        // SAFETY: the index of `C` is that of a store.
        let store = unsafe { storage.stores.get_unchecked_mut(component) };
        // Growing a sparse set, a journal or an index can panic, while the row lacks some values.
        let abort = AbortOnUnwind;
        let (table, (column, row, held)) = if C::Presence::SPARSE {
            // SAFETY: `at` is current, so its table exists (1).
            let hints =
                unsafe { &mut storage.tables.list.get_unchecked_mut(at.table).sparse_hints };
            if *hints & store.sparse_hint == 0 {
                core::hint::cold_path();
                *hints |= store.sparse_hint;
            }
            // SAFETY: the store is that of `C` (10), which is sparse.
            (0, unsafe { store.insert_sparse(at.index) })
        } else {
            let held = from.is_some_and(|from| !store.column(from).is_null());
            // SAFETY: the table of `at` has a column of `C`.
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
            index.commit(at.index);
        }
        core::mem::forget(abort);
        // SAFETY: the column is of `C` (10) and has the row (2). An old value is read only once,
        // and is overwritten at once.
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
    /// `at` is current.
    #[inline(always)]
    unsafe fn take_at(&mut self, at: Location) -> Option<C> {
        // SAFETY: `at` is current. Growing may panic, so the copy isn't ours to drop until the entity
        // has left.
        let value = unsafe { self.read_out(at) }?;
        if !C::Presence::SPARSE {
            let (storage, component) = (&mut *self.storage, self.index);
            let edge = TableEdge { bundle: 0, detail: component as u64 };
            let to = storage.cached_edge_target(at.table, edge).unwrap_or_else(|| {
                storage.edge_target(at.table, edge, &|set| set.retain(|&other| other != component))
            });
            // SAFETY: `to` lacks only the column whose value was read out, and has no other.
            unsafe { storage.relocate(at, to) };
        }
        Some(ManuallyDrop::into_inner(value))
    }

    /// Takes a value out of the index and of a sparse set, or copies it out of a table's row.
    ///
    /// # Safety
    ///
    /// `at` is current. The caller doesn't use both the copy and the row.
    #[inline(always)]
    unsafe fn read_out(&mut self, at: Location) -> Option<ManuallyDrop<C>> {
        // SAFETY: the index of `C` is that of a store.
        let store = unsafe { self.storage.stores.get_unchecked_mut(self.index) };
        if const { C::ROLE.is_indexed() }
            && let Some(index) = &mut store.index
        {
            index.remove(at.index);
        }
        if !C::Presence::SPARSE {
            store.find(false, at)?;
            // SAFETY: the table has the column, so the row holds a value (2).
            return Some(ManuallyDrop::new(unsafe {
                C::Layout::read(store.address::<C>(at.table, at.row))
            }));
        }
        // SAFETY: `Store::new` gives every sparse store column 0.
        let column = unsafe { store.column_of(0) };
        let (row, last) = store.sparse.remove(at.index)?;
        if C::Presence::TOGGLE {
            store.move_bits(0, row, last, None);
        }
        // SAFETY: both rows hold values (2). What ends up in `last` is never dropped.
        Some(unsafe {
            let value = C::Layout::read(C::Layout::row(column, row));
            C::Layout::retire_row(column, row, last);
            ManuallyDrop::new(value)
        })
    }
}

/// Aborts the process unless it is forgotten, by a panic while another unwinds.
pub(super) struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        panic!("a store could not grow while an entity was being written");
    }
}
