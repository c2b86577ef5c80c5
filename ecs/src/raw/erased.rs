//! A world's components for code that knows them only by index: saves, snapshots and printers.
//!
//! A method that names a type checks it at run time, and panics if the index is another
//! component's.
//!
//! Invariants:
//! 1. No system runs on an [`IdleStorage`], and only a system writes through a `&Storage`. A system
//!    that takes `&World` doesn't count, since it writes nothing and no writer runs beside it.
//! 2. The rows of a [`ColumnSlice`] are in an idle storage, and hold values of its component.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::column::ComponentInfo;
use super::component::{Component, Linkage, Relation};
use super::layout::{ColumnLayout, by_block};
use super::scalars::Bases;
use super::storage::Storage;
use super::store::Store;
use super::typed_links::RelationRef;
use super::typed_store::{StoreMut, StoreRef};
use crate::collections::{Graph, LinkLog, ValueIndex, allocated};
use crate::entity::{Allocator, Entity};
use crate::progress::Journal;

/// A storage that no system is running on. A plain `&Storage` doesn't say that, as systems write
/// columns, journals and the allocator through one.
#[derive(Clone, Copy)]
pub struct IdleStorage<'a>(&'a Storage);

impl<'a> IdleStorage<'a> {
    /// # Safety
    ///
    /// No system runs on the storage during `'a`.
    pub(super) unsafe fn new(storage: &'a Storage) -> Self {
        Self(storage)
    }

    pub fn allocator(self) -> &'a Allocator {
        // SAFETY: the storage is idle, so nothing writes the allocator (1).
        unsafe { &*self.0.allocator.get() }
    }

    /// The journal of a tracked component.
    pub fn journal(self, component: usize) -> &'a Journal {
        // SAFETY: the storage is idle, so nothing writes the journal (1).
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
        let entities =
            if store.info.sparse { store.sparse.members() } else { &self.tables()[table].entities };
        ColumnSlice { info: &store.info, column, rows: 0..entities.len(), link: None }
    }

    /// The value of one link, in the form that a printer takes.
    pub fn link_value(self, relation: usize, id: u32) -> ColumnSlice<'a> {
        let store = &self.0.stores[relation];
        let link = Some((self, relation, id));
        ColumnSlice { info: &store.info, column: store.column(0), rows: 0..0, link }
    }

    /// The links of `R`. It panics unless `relation` is the index of `R`.
    pub fn relation_of<R: Relation>(self, relation: usize) -> RelationRef<'a, R> {
        self.stores[relation].info.assert_is::<Linkage<R>>();
        // SAFETY: the index was just checked to be that of `R`, and nothing writes the store (1).
        unsafe { RelationRef::at(self.0, relation) }
    }

    /// The ends and the stamp of each cut link of a tracked relation that some reader has yet to see.
    pub fn wanted_cuts(self, relation: usize) -> Vec<([Entity; 2], u64)> {
        // SAFETY: `Store::new` takes a relation's journal from its values.
        unsafe { self.stores[relation].link_values().erased.wanted_cuts(self.journal(relation)) }
    }

    /// The store of `C`. It panics unless `component` is the index of `C`.
    pub fn store_of<C: Component>(self, component: usize) -> StoreRef<'a, C> {
        self.stores[component].info.assert_is::<C>();
        // SAFETY: the index was just checked to be that of `C`, and nothing writes the store (1).
        unsafe { StoreRef::at(self.0, component) }
    }

    /// The bytes that say where each entity is, and which handles are free.
    pub(crate) fn entity_bytes(self) -> usize {
        let rows: usize = self
            .tables()
            .iter()
            .map(|it| allocated(&it.entities) + allocated(&it.generations))
            .sum();
        rows + self.slots.bytes() + allocated(&self.allocator().free) + allocated(&self.cascading)
    }

    /// The bytes that the tables cost whatever their rows: their own, and their entries in the stores.
    pub(crate) fn table_bytes(self) -> usize {
        let entries =
            |it: &Store| allocated(&it.columns) + allocated(&it.enabled) + allocated(&it.tables);
        self.tables.bytes() + self.stores.iter().map(entries).sum::<usize>()
    }

    /// All that a component has allocated besides its columns.
    pub(crate) fn bookkeeping_bytes(self, component: usize) -> usize {
        let store = &self.stores[component];
        store.enabled.iter().map(allocated).sum::<usize>()
            + store.sparse.bytes()
            + store
                .tracker
                .as_ref()
                .map_or(0, |tracker| tracker.dirty.bytes() + self.journal(component).bytes())
            + store.index.as_deref().map_or(0, ValueIndex::bytes)
            + store.links().map_or(0, Graph::bytes)
            + store.link_log().map_or(0, LinkLog::bytes)
    }
}

impl Storage {
    /// As [`IdleStorage::store_of`], for writing.
    pub(super) fn store_of_mut<C: Component>(&mut self, component: usize) -> StoreMut<'_, C> {
        self.stores[component].info.assert_is::<C>();
        // SAFETY: the index was just checked to be that of `C`.
        unsafe { StoreMut::at(self, component) }
    }
}

/// The value for a link, with its type erased.
pub struct ErasedLink(Box<StageValue>);

type StageValue = dyn FnOnce(&mut Storage, usize);

impl ErasedLink {
    pub fn new<R: Relation>(value: R::Data) -> Self {
        Self(Box::new(|storage, relation| {
            storage.stores[relation].info.assert_is::<Linkage<R>>();
            // SAFETY: the index was just checked to be that of `R`.
            unsafe { storage.stage_link_value::<R>(relation, value) }
        }))
    }

    /// It panics unless `relation` is the index of the value's relation.
    pub(super) fn stage(self, storage: &mut Storage, relation: usize) {
        self.0(storage, relation);
    }

    pub(super) fn stage_or_default(value: Option<Self>, storage: &mut Storage, relation: usize) {
        match value {
            Some(value) => value.stage(storage, relation),
            None => storage.stores[relation].link_values_mut().erased.stage_default(),
        }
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
#[derive(Clone)]
pub struct ColumnSlice<'a> {
    info: &'a ComponentInfo,
    column: *mut u8,
    rows: Range<usize>,
    /// For a relation, which has no rows: its index, and the id of one link.
    link: Option<(IdleStorage<'a>, usize, u32)>,
}

impl<'a> ColumnSlice<'a> {
    /// It panics unless this is the value of a link of `R`.
    pub(crate) fn link_value<R: Relation>(self) -> &'a R::Data {
        let (storage, relation, id) = self.link.expect("it is the value of a link");
        storage.relation_of::<R>(relation).data_at(id)
    }

    pub(crate) fn only(self, row: usize) -> Self {
        assert!(self.rows.contains(&row), "the row holds a value");
        Self { rows: row..row + 1, ..self }
    }

    /// Lends each value in turn. It panics unless they are values of `C`.
    #[inline(always)]
    pub(crate) fn try_for_each<C: Component, E>(
        self,
        mut look: impl FnMut(&C) -> Result<(), E>,
    ) -> Result<(), E> {
        let nothing = alloc::vec![(); self.rows.len()];
        self.try_zip(
            &nothing,
            #[inline(always)]
            |value, ()| look(value),
        )
    }

    /// As [`try_for_each`](Self::try_for_each), with an item for each row. It panics if there are too few.
    #[inline(always)]
    pub(crate) fn try_zip<C: Component, T: Copy, E>(
        self,
        mut items: &[T],
        mut look: impl FnMut(&C, T) -> Result<(), E>,
    ) -> Result<(), E> {
        self.info.assert_is::<C>();
        for (block, lanes) in by_block(self.rows) {
            let of_block;
            (of_block, items) = items.split_at(lanes.len());
            for (lane, &item) in lanes.zip(of_block) {
                // SAFETY: the column was just checked to be of `C`, and the row holds a value that
                // nothing is writing (2).
                unsafe {
                    C::Layout::peek(
                        C::Layout::address(&Bases::of(self.column), block, lane),
                        #[inline(always)]
                        |value| look(value, item),
                    )
                }?;
            }
        }
        Ok(())
    }
}
