//! Everything that is stored for one component type.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::{mem, ptr};

use super::block::Address;
use super::column::Column;
use super::component::{Component, ComponentInfo};
use super::index::Index;
use super::journal::Tracker;
use super::layout::Layout;
use super::sparse::SparseSet;
use crate::collections::{BLOCK, Graph};
use crate::entity::Location;

/// One component's columns, by table. A sparse component has just one, filed as table 0,
/// whose rows are those of its [`SparseSet`].
///
/// Dropping a store frees the columns; [`Storage`](super::Storage) drops the values first.
pub struct Store {
    pub(crate) info: ComponentInfo,
    pub(super) columns: Vec<Column>,
    /// For a toggled component, a bit for each row of each column.
    pub(super) enabled: Vec<Vec<u64>>,
    /// A bit for each table that has this component.
    pub(super) tables: Vec<u64>,
    pub(crate) sparse: SparseSet,
    pub(crate) tracker: Option<Box<Tracker>>,
    pub(crate) index: Option<Box<Index>>,
    /// For a relation.
    pub(crate) links: Option<Box<Graph>>,
    /// This store's bit in [`Table::sparse_hints`](super::Table).
    pub(super) sparse_hint: u64,
}

// SAFETY: a store owns its columns, and components are `Send + Sync`.
unsafe impl Send for Store {}
// SAFETY: as above. Writing through `&Store` takes `unsafe`, and a proof of exclusive access.
unsafe impl Sync for Store {}

impl Store {
    pub(super) fn new(info: ComponentInfo, sparse_hint: u64) -> Self {
        let mut store = Self {
            info,
            columns: Vec::new(),
            enabled: Vec::new(),
            tables: Vec::new(),
            sparse: SparseSet::default(),
            tracker: info.tracker.map(|new| new()),
            index: info.role.is_indexed().then(|| Box::new(Index::new())),
            links: info.role.linking().map(|linking| Box::new(Graph::new(linking.many_targets))),
            sparse_hint,
        };
        if info.sparse {
            store.add_column(0);
        }
        store
    }

    /// Gives a table that was just made an empty column.
    pub(super) fn add_column(&mut self, table: usize) {
        self.columns.resize_with(table, || Column::ABSENT);
        self.columns.push(Column::empty(&self.info));
        if self.info.toggle {
            self.enabled.resize_with(table + 1, Vec::new);
        }
        self.tables.resize(table / 64 + 1, 0);
        self.tables[table / 64] |= 1 << (table % 64);
    }

    /// Frees the columns of all but the first `tables` tables.
    pub(super) fn truncate(&mut self, tables: usize) {
        for column in self.columns.drain(tables.min(self.columns.len())..) {
            column.free(&self.info);
        }
        self.enabled.truncate(tables);
        self.tables.truncate(tables / 64 + 1);
        if let Some(last) = self.tables.get_mut(tables / 64) {
            *last &= (1 << (tables % 64)) - 1;
        }
    }

    /// Frees the columns of all tables but these, which are in order and are numbered anew from 0.
    pub(super) fn keep_columns(&mut self, kept: &[usize]) {
        let (columns, mut enabled) = (mem::take(&mut self.columns), mem::take(&mut self.enabled));
        self.tables = Vec::new();
        for (old, column) in columns.into_iter().enumerate().filter(|it| !it.1.data.is_null()) {
            let Ok(new) = kept.binary_search(&old) else {
                column.free(&self.info);
                continue;
            };
            self.add_column(new);
            self.columns[new] = column;
            if self.info.toggle {
                self.enabled[new] = mem::take(&mut enabled[old]);
            }
        }
    }

    /// Gives a sparse component with no members room for this many.
    pub(super) fn reserve_members(&mut self, count: usize) {
        if self.sparse.members.capacity() < count {
            let larger = Vec::with_capacity(count.max(2 * self.sparse.members.capacity()));
            self.grow(0, larger.capacity());
            self.sparse.members = larger;
        }
    }

    pub(super) fn grow(&mut self, table: usize, rows: usize) {
        grow(&self.info, &mut self.columns[table], self.enabled.get_mut(table), rows);
    }

    #[inline(always)]
    pub fn info(&self) -> &ComponentInfo {
        &self.info
    }

    /// The entities that have a sparse component, in the order of its rows.
    #[inline(always)]
    pub fn members(&self) -> &[u32] {
        self.sparse.members()
    }

    /// The links, if this is the store of a relation.
    #[inline(always)]
    pub fn links(&self) -> Option<&Graph> {
        self.links.as_deref()
    }

    #[inline]
    pub fn tracker(&self) -> &Tracker {
        self.tracker.as_ref().expect("the component is tracked")
    }

    /// Notes that an entity was given a value, which `replaced` one or didn't.
    pub(super) fn note_put(&mut self, index: u32, replaced: bool) {
        match &mut self.tracker {
            Some(tracker) if replaced => tracker.dirty.mark_alone(index),
            Some(tracker) => tracker.note_added(index),
            None => {}
        }
    }

    /// The start of a table's column, or null if it has none.
    #[inline]
    pub fn column(&self, table: usize) -> *mut u8 {
        match self.columns.get(table) {
            Some(column) => column.data,
            None => ptr::null_mut(),
        }
    }

    /// # Safety
    ///
    /// The table has a column.
    #[inline(always)]
    pub unsafe fn column_of(&self, table: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.columns.get_unchecked(table).data }
    }

    /// Asks the processor to load the `nth` of `shares` equal parts of some rows' bytes.
    pub fn prefetch(&self, table: usize, rows: Range<usize>, (nth, shares): (usize, usize)) {
        let Some(column) = self.columns.get(table).filter(|_| !self.info.sparse) else { return };
        let (start, len) = (rows.start * self.info.row_bytes, rows.len() * self.info.row_bytes);
        let (first, end) = (start + len * nth / shares, start + len * (nth + 1) / shares);
        column.prefetch(first..end);
    }

    /// Which of the 64 tables from `64 * word` have this component.
    #[inline]
    pub fn tables(&self, word: usize) -> u64 {
        self.tables.get(word).copied().unwrap_or(0)
    }

    /// The column and row of an entity's value, enabled or not.
    #[inline]
    pub fn find(&self, sparse: bool, place: Location) -> Option<(usize, usize)> {
        if sparse {
            Some((0, self.sparse.row(place.index)?))
        } else {
            (!self.column(place.table).is_null()).then_some((place.table, place.row))
        }
    }

    /// Whether an entity has this component, and it is enabled; `None` if it lacks it.
    pub fn state(&self, place: Location) -> Option<bool> {
        let (table, row) = self.find(self.info.sparse, place)?;
        Some(!self.info.toggle || self.is_enabled(table, row))
    }

    /// The enabled bits of a block. Those past the last row mean nothing.
    #[inline]
    pub fn enabled_bits(&self, table: usize, block: usize) -> u64 {
        self.enabled[table][block]
    }

    #[inline]
    pub fn is_enabled(&self, table: usize, row: usize) -> bool {
        self.enabled_bits(table, row / BLOCK) >> (row % BLOCK) & 1 != 0
    }

    #[inline]
    pub fn set_enabled(&mut self, table: usize, row: usize, on: bool) {
        let bits = &mut self.enabled[table][row / BLOCK];
        *bits = *bits & !(1 << (row % BLOCK)) | u64::from(on) << (row % BLOCK);
    }

    /// Where a row is.
    ///
    /// # Safety
    ///
    /// This is the store of `C`, and the table has a column with room for `row`.
    #[inline(always)]
    pub unsafe fn address<C: Component>(&self, table: usize, row: usize) -> Address {
        // SAFETY: the caller's promise.
        unsafe { C::Layout::row(self.column_of(table), row) }
    }

    /// Finds or adds an entity in a sparse component's set. It returns the column, the row,
    /// and whether that holds a value; if not, the caller must write one.
    #[inline]
    pub(super) fn insert_sparse(&mut self, index: u32) -> (*mut u8, usize, bool) {
        let column = self.column(0);
        if let Some(row) = self.sparse.try_push(index) {
            return (column, row, false);
        }
        let (row, held) = self.find_or_make_room(index);
        (self.column(0), row, held)
    }

    #[cold]
    fn find_or_make_room(&mut self, index: u32) -> (usize, bool) {
        if let Some(row) = self.sparse.row(index) {
            return (row, true);
        }
        let Self { info, columns, enabled, sparse, .. } = self;
        sparse.make_room(index, |rows| grow(info, &mut columns[0], enabled.first_mut(), rows));
        (sparse.try_push(index).expect("room was just made"), false)
    }

    /// Moves the enabled bit of `last` to `row`, and that of `row` to its new home, if any.
    #[inline]
    pub(super) fn move_bits(
        &mut self,
        table: usize,
        row: usize,
        last: usize,
        to: Option<Location>,
    ) {
        if let Some(to) = to {
            self.set_enabled(to.table, to.row, self.is_enabled(table, row));
        }
        self.set_enabled(table, row, self.is_enabled(table, last));
    }
}

#[cold]
fn grow(info: &ComponentInfo, column: &mut Column, enabled: Option<&mut Vec<u64>>, rows: usize) {
    column.grow(info, rows);
    if let Some(enabled) = enabled {
        enabled.resize(rows.div_ceil(BLOCK), 0);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        for column in self.columns.drain(..) {
            column.free(&self.info);
        }
    }
}
