//! Everything that is stored for one component type.

use alloc::vec::Vec;
use core::ptr;

use super::column::Column;
use super::{BLOCK, Component, ComponentInfo, Layout, Presence, SparseSet};
use crate::entity::Place;

/// One component's columns, by table. A sparse component has just one, filed as table 0,
/// whose rows are those of its [`SparseSet`].
///
/// Dropping a store frees the columns; [`Storage`](super::Storage) drops the values first.
pub struct Store {
    pub(crate) info: ComponentInfo,
    columns: Vec<Column>,
    /// For a toggled component, a bit for each row of each column.
    enabled: Vec<Vec<u64>>,
    /// A bit for each table that has this component.
    tables: Vec<u64>,
    pub(crate) sparse: SparseSet,
    sparse_capacity: usize,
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
            sparse_capacity: 0,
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

    pub(super) fn grow(&mut self, table: usize, rows: usize) {
        self.columns[table].grow(&self.info, rows);
        if self.info.toggle {
            self.enabled[table].resize(rows.div_ceil(BLOCK), 0);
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

    /// Which of the 64 tables from `64 * word` have this component.
    #[inline]
    pub fn tables(&self, word: usize) -> u64 {
        self.tables.get(word).copied().unwrap_or(0)
    }

    /// The column and row of an entity's value, enabled or not.
    #[inline]
    pub fn find(&self, sparse: bool, place: Place) -> Option<(usize, usize)> {
        if sparse {
            Some((0, self.sparse.row(place.index)?))
        } else {
            (!self.column(place.table).is_null()).then_some((place.table, place.row))
        }
    }

    /// Whether an entity has this component, and it is enabled; `None` if it lacks it.
    pub fn state(&self, place: Place) -> Option<bool> {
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

    /// Writes a value over whatever is in the row.
    ///
    /// # Safety
    ///
    /// This is the store of `C`, and the table's column has room for `row`.
    #[inline(always)]
    pub unsafe fn write<C: Component>(&mut self, table: usize, row: usize, value: C, on: bool) {
        if C::Presence::TOGGLE {
            self.set_enabled(table, row, on);
        }
        // SAFETY: the caller's promise.
        unsafe { C::Layout::write(C::Layout::row(self.columns[table].data, row), value) }
    }

    /// Copies a value out.
    ///
    /// # Safety
    ///
    /// This is the store of `C`. The row holds a value, and is overwritten or removed next.
    #[inline(always)]
    pub unsafe fn read<C: Component>(&self, table: usize, row: usize) -> C {
        // SAFETY: the caller's promise.
        unsafe { C::Layout::read(C::Layout::row(self.columns[table].data, row)) }
    }

    /// Adds an entity to a sparse component's set. The caller must write the row returned.
    #[inline]
    pub(super) fn push_sparse(&mut self, index: u32) -> usize {
        let row = self.sparse.members().len();
        if row == self.sparse_capacity {
            let capacity = (2 * row).max(1);
            self.grow(0, capacity);
            self.sparse_capacity = capacity;
        }
        self.sparse.push(index);
        row
    }

    /// Moves the enabled bit of `last` to `row`, and that of `row` to its new home, if any.
    #[inline]
    pub(super) fn move_bits(&mut self, table: usize, row: usize, last: usize, to: Option<Place>) {
        if let Some(to) = to {
            self.set_enabled(to.table, to.row, self.is_enabled(table, row));
        }
        self.set_enabled(table, row, self.is_enabled(table, last));
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        for column in self.columns.drain(..) {
            column.free(&self.info);
        }
    }
}
