//! The stores, which hold each component's columns, and the tables, which list the entity in each
//! row. The numbers are the invariants in `storage.rs`.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;
use core::{mem, ptr};

use hashbrown::HashTable;

use super::column::{Column, ComponentInfo, MoveRow, RetireRow, Tracker};
use super::component::Component;
use super::layout::ColumnLayout;
use super::link_values::LinkValues;
use super::scalars::Address;
use crate::collections::SparseSet;
use crate::collections::{BLOCK, BorrowLog, Dirty, Graph, LinkLog, ValueIndex};
use crate::entity::Location;

/// One component's columns, by table. A sparse component has just one, filed as table 0,
/// whose rows are those of its [`SparseSet`].
///
/// Dropping a store frees the columns; [`Storage`](super::Storage) drops the values first.
pub struct Store {
    pub(super) info: ComponentInfo,
    pub(super) columns: Vec<Column>,
    /// For a toggled component, a bit for each row of each column.
    pub(super) enabled: Vec<Vec<u64>>,
    /// A bit for each table that has this component.
    pub(super) tables: Vec<u64>,
    pub(super) sparse: SparseSet,
    pub(super) tracker: Option<Box<Tracker>>,
    pub(super) index: Option<Box<ValueIndex>>,
    /// The links, if the component stands for a relation.
    pub(super) links: Option<Box<Graph>>,
    /// For a relation with `data` or `track`. Each link of the graph has a value here.
    pub(super) link_values: Option<Box<LinkValues>>,
    /// This store's bit in [`Table::sparse_hints`](super::Table).
    pub(super) sparse_hint: u64,
    /// The entities whose value a query has borrowed, grouped by table.
    pub(super) borrows: BorrowLog,
}

// SAFETY: a store owns its columns, and components and link values are `Send + Sync`.
unsafe impl Send for Store {}
// SAFETY: components and link values are `Sync`. Writing one, or a journal, through `&Store` takes
// `unsafe`, and a proof of exclusive access.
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
            index: info.role.is_indexed().then(Box::default),
            links: info.role.linking().map(|linking| Box::new(Graph::new(linking.many_targets))),
            link_values: info.link_values.map(|new| new()),
            sparse_hint,
            borrows: BorrowLog::default(),
        };
        if info.sparse {
            store.add_column(0);
        }
        if let Some(values) = &mut store.link_values
            && info.role.linking().is_some_and(|linking| linking.tracked)
        {
            values.log = Some(LinkLog::default());
            store.tracker = Some(Tracker::of_links(values.erased.new_journal()));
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
    #[inline]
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

    /// Gives a sparse component room for more members.
    pub(super) fn reserve_members(&mut self, more: usize) {
        let Self { info, columns, enabled, sparse, .. } = self;
        sparse.reserve(more, |rows| grow(info, &mut columns[0], enabled.first_mut(), rows));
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

    /// The index by value. It panics unless the component is indexed.
    pub fn index(&self) -> &ValueIndex {
        self.index.as_ref().expect("the component is indexed")
    }

    /// The links, if this is the store of a relation.
    #[inline(always)]
    pub fn links(&self) -> Option<&Graph> {
        self.links.as_deref()
    }

    /// When each link was made, if this is the store of a tracked relation.
    #[inline]
    pub fn link_log(&self) -> Option<&LinkLog> {
        self.link_values.as_ref()?.log.as_ref()
    }

    #[inline]
    pub(super) fn link_values(&self) -> &LinkValues {
        self.link_values.as_ref().expect("the relation has `data` or `track`")
    }

    #[inline]
    pub(super) fn link_values_mut(&mut self) -> &mut LinkValues {
        self.link_values.as_mut().expect("the relation has `data` or `track`")
    }

    /// The marks of writes to a tracked component.
    pub fn dirty(&self) -> &Dirty {
        &self.tracker().dirty
    }

    #[inline]
    pub(super) fn tracker(&self) -> &Tracker {
        self.tracker.as_ref().expect("the component is tracked")
    }

    /// Notes that an entity was given a value of a tracked component, as a change or an addition.
    pub(super) fn note_put(&mut self, index: u32, replaced: bool) {
        match &mut self.tracker {
            Some(tracker) if replaced => tracker.dirty.mark_alone(index),
            Some(tracker) => tracker.journal.get_mut().note_added(&mut tracker.dirty, index),
            None => {}
        }
    }

    /// The start of a table's column, or null if it has none.
    #[inline]
    pub(super) fn column(&self, table: usize) -> *mut u8 {
        match self.columns.get(table) {
            Some(column) => column.data,
            None => ptr::null_mut(),
        }
    }

    /// # Safety
    ///
    /// The table has a column.
    #[inline(always)]
    pub(super) unsafe fn column_of(&self, table: usize) -> *mut u8 {
        // SAFETY: a table that has a column is within `columns`, which `add_column` extends.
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
    pub fn find(&self, sparse: bool, at: Location) -> Option<(usize, usize)> {
        if sparse {
            Some((0, self.sparse.row(at.index)?))
        } else {
            (!self.column(at.table).is_null()).then_some((at.table, at.row))
        }
    }

    /// Whether an entity's component is enabled, or `None` if the entity lacks it.
    pub fn state(&self, at: Location) -> Option<bool> {
        let (table, row) = self.find(self.info.sparse, at)?;
        Some(!self.info.toggle || self.is_enabled(table, row))
    }

    /// The enabled bits of a block. The bits past the last row mean nothing.
    #[inline]
    pub fn enabled_bits(&self, table: usize, block: usize) -> u64 {
        self.enabled[table][block]
    }

    #[inline]
    pub fn is_enabled(&self, table: usize, row: usize) -> bool {
        self.enabled_bits(table, row / BLOCK) >> (row % BLOCK) & 1 != 0
    }

    #[inline]
    pub(super) fn set_enabled(&mut self, table: usize, row: usize, on: bool) {
        let bits = &mut self.enabled[table][row / BLOCK];
        *bits = *bits & !(1 << (row % BLOCK)) | u64::from(on) << (row % BLOCK);
    }

    /// Enables or disables the value of the entity at `at`, and says whether it has one. Enabling a
    /// tracked value counts as a write. `sparse` and `tracked` are the store's own flags, which a
    /// caller that knows the type has as constants.
    #[inline(always)]
    pub(super) fn toggle(
        &mut self,
        (sparse, tracked): (bool, bool),
        at: Location,
        on: bool,
    ) -> bool {
        let Some((table, row)) = self.find(sparse, at) else { return false };
        if tracked && on && !self.is_enabled(table, row) {
            self.tracker().dirty.mark(at.index);
        }
        self.set_enabled(table, row, on);
        true
    }

    /// Where a row is.
    ///
    /// # Safety
    ///
    /// This is the store of `C`, and the table has a column with room for `row`.
    #[inline(always)]
    pub(super) unsafe fn address<C: Component>(&self, table: usize, row: usize) -> Address {
        // SAFETY: the column was allocated for the layout of `C`, and has room for the row (2).
        unsafe { C::Layout::row(self.column_of(table), row) }
    }

    /// Finds or adds an entity in a sparse component's set. It returns the column, the row, and
    /// whether the row holds a value. If it doesn't, the caller must write one.
    ///
    /// # Safety
    ///
    /// The component is sparse.
    #[inline(always)]
    pub(super) unsafe fn insert_sparse(&mut self, index: u32) -> (*mut u8, usize, bool) {
        // SAFETY: `new` gives every sparse store column 0.
        let column = unsafe { self.column_of(0) };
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
        self.sparse.add_page(index);
        self.reserve_members(1);
        (self.sparse.try_push(index).expect("room was just made"), false)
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

    /// The bytes of a table's column, or of column 0 for a sparse component.
    pub(crate) fn column_bytes(&self, table: usize) -> usize {
        self.columns.get(table).map_or(0, |column| column.bytes)
    }

    /// The bytes of one value, and the bytes that are allocated for all.
    pub(crate) fn value_bytes(&self) -> (usize, usize) {
        match &self.link_values {
            Some(values) => values.erased.bytes(),
            None => (self.info.row_bytes, self.columns.iter().map(|column| column.bytes).sum()),
        }
    }

    /// # Safety
    ///
    /// The table or set has no more than `rows` rows, and counts on no more room. The caller
    /// corrects any copy of the column's address.
    pub(super) unsafe fn shrink_column(&mut self, table: usize, rows: usize) {
        if let Some(enabled) = self.enabled.get_mut(table) {
            enabled.truncate(rows.div_ceil(BLOCK));
            enabled.shrink_to_fit();
        }
        self.columns[table].shrink(&self.info, rows);
    }

    #[inline]
    pub(super) fn shrink_bookkeeping(&mut self) {
        self.columns.shrink_to_fit();
        self.enabled.shrink_to_fit();
        self.tables.shrink_to_fit();
        if self.info.sparse {
            self.sparse.shrink();
            // SAFETY: the column keeps as much room as its set (2), and no table has its address
            // (4).
            unsafe { self.shrink_column(0, self.sparse.capacity()) };
        }
        self.index.iter_mut().for_each(|index| index.shrink());
        if let Some(old_ids) = self.links.as_mut().map(|links| links.shrink()) {
            self.link_values.iter_mut().for_each(|values| values.renumber(&old_ids));
        }
    }

    /// Copies which entities have the component, and in what state.
    pub(super) fn copy_members(&mut self, source: &Self) {
        for (bits, source) in self.enabled.iter_mut().zip(&source.enabled) {
            let words = bits.len().min(source.len());
            bits[..words].copy_from_slice(&source[..words]);
        }
        self.sparse.copy_members(&source.sparse);
        self.index.clone_from(&source.index);
        self.links.clone_from(&source.links);
        if let Some((own, theirs)) = self.link_values.as_mut().zip(source.link_values.as_ref()) {
            own.log.clone_from(&theirs.log);
        }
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

/// The entities that have one set of components, sparse ones aside. The values are in the
/// components' stores.
pub struct Table {
    /// The index of the entity in each row.
    pub(super) entities: Vec<u32>,
    /// The generations of the first rows, for the kernels that want handles without a lookup. The
    /// list stays empty until [a kernel asks](super::Storage::cache_generations).
    pub(super) generations: Vec<u32>,
    /// The rows that `entities` and every column have room for.
    pub(super) capacity: usize,
    /// The components' indices, in ascending order.
    pub(super) components: Box<[usize]>,
    /// The components that have anything to move or drop: all but the plain markers. They are in
    /// ascending order.
    pub(super) columns: Box<[TableColumn]>,
    /// Whether any value must be dropped, or its tracker or index told, when its entity goes.
    pub(super) needs_drop: bool,
    pub(super) has_toggles: bool,
    /// The sparse stores that an entity here may be in, so that a despawn asks no others.
    pub(super) sparse_hints: u64,
    /// The last edge that was taken from here, and its target. Structural changes come in runs.
    pub(super) last_edge: (TableEdge, usize),
}

impl Table {
    #[inline(always)]
    pub fn entities(&self) -> &[u32] {
        &self.entities
    }

    pub fn components(&self) -> &[usize] {
        &self.components
    }
}

/// What it takes to move a row of one column, copied from its store to be near at hand.
pub(super) struct TableColumn {
    pub component: usize,
    pub data: *mut u8,
    pub move_row: MoveRow,
    pub retire_row: RetireRow,
}

/// Identifies a change to a set of components: equal edges make equal changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TableEdge {
    /// The address of a bundle's description, or 0 for a removal.
    pub(super) bundle: usize,
    /// Which of the bundle's `Option`s are `Some`, or the component to remove.
    pub(super) detail: u64,
}

impl TableEdge {
    const NONE: Self = Self { bundle: 0, detail: u64::MAX };

    #[inline]
    fn hash(self, from: usize) -> u64 {
        let key = self.bundle as u64 ^ self.detail.rotate_left(24) ^ (from as u64) << 44;
        let wide = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
        wide as u64 ^ (wide >> 64) as u64
    }
}

/// All tables, in the order in which they were first needed. Table 0 has no components.
pub(super) struct Tables {
    pub list: Vec<Table>,
    by_components: BTreeMap<Box<[usize]>, usize>,
    /// Every edge that was taken so far, between its two tables.
    edges: HashTable<(usize, TableEdge, usize)>,
}

impl Tables {
    pub fn new() -> Self {
        let mut tables =
            Self { list: Vec::new(), by_components: BTreeMap::new(), edges: HashTable::new() };
        tables.add(Box::default(), &mut []);
        tables
    }

    /// The table that an edge leads to. `edit` makes the same change to a list of components.
    pub fn edge_target(
        &mut self,
        stores: &mut [Store],
        from: usize,
        edge: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        self.known_edge(from, edge).unwrap_or_else(|| self.add_edge(stores, from, edge, edit))
    }

    /// The table that an edge leads to, if the edge has been taken before.
    #[inline]
    pub fn known_edge(&mut self, from: usize, edge: TableEdge) -> Option<usize> {
        let to = self.edges.find(edge.hash(from), |m| (m.0, m.1) == (from, edge))?.2;
        self.list[from].last_edge = (edge, to);
        Some(to)
    }

    /// Finds or makes the table with the components of `from` as `edit` changes them.
    #[cold]
    fn add_edge(
        &mut self,
        stores: &mut [Store],
        from: usize,
        edge: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        let mut components = self.list[from].components.to_vec();
        edit(&mut components);
        let to = self.with(components, stores);
        self.edges.insert_unique(edge.hash(from), (from, edge, to), |m| m.1.hash(m.0));
        self.list[from].last_edge = (edge, to);
        to
    }

    /// Finds or makes the table for an entity with these components.
    pub fn with(&mut self, mut components: Vec<usize>, stores: &mut [Store]) -> usize {
        components.retain(|&component| !stores[component].info.sparse);
        components.sort_unstable();
        components.dedup();
        let known = self.by_components.get(&*components).copied();
        known.unwrap_or_else(|| self.add(components.into(), stores))
    }

    /// Forgets all but the first `len` tables. The others must be empty.
    pub fn truncate(&mut self, len: usize, stores: &mut [Store]) {
        if len == self.list.len() {
            return;
        }
        self.list.truncate(len);
        self.list.iter_mut().for_each(|table| table.last_edge = (TableEdge::NONE, 0));
        self.by_components.retain(|_, id| *id < len);
        self.edges.retain(|&mut (from, _, to)| from.max(to) < len);
        stores.iter_mut().filter(|store| !store.info.sparse).for_each(|store| store.truncate(len));
    }

    /// Forgets the tables that have no rows, but for table 0. The rest keep their order, and get
    /// new numbers, which the caller must give to their entities' slots.
    #[inline]
    pub fn remove_empty(&mut self, stores: &mut [Store]) {
        let is_kept = |table: &Table| !table.entities.is_empty() || table.components.is_empty();
        let kept: Vec<_> = (0..self.list.len()).filter(|&id| is_kept(&self.list[id])).collect();
        stores.iter_mut().filter(|it| !it.info.sparse).for_each(|it| it.keep_columns(&kept));
        self.list.retain(is_kept);
        self.list.iter_mut().for_each(|table| table.last_edge = (TableEdge::NONE, 0));
        self.by_components = self
            .list
            .iter()
            .enumerate()
            .map(|(id, table)| (table.components.clone(), id))
            .collect();
        self.shrink_to_fit();
    }

    /// Frees spare memory, and forgets the edges, which are only a cache.
    #[inline]
    pub fn shrink_to_fit(&mut self) {
        self.list.shrink_to_fit();
        self.edges = HashTable::new();
    }

    /// The bytes that describe the tables and lead to them, whatever their rows.
    pub fn bytes(&self) -> usize {
        // A B-tree doesn't tell its size. Its nodes are about two thirds full.
        let entry = size_of::<(Box<[usize]>, usize)>() * 3 / 2;
        let own = |table: &Table| {
            2 * size_of_val(&*table.components) + size_of_val(&*table.columns) + entry
        };
        self.list.capacity() * size_of::<Table>()
            + self.list.iter().map(own).sum::<usize>()
            + self.edges.allocation_size()
    }

    fn add(&mut self, components: Box<[usize]>, stores: &mut [Store]) -> usize {
        let id = self.list.len();
        assert!(u32::try_from(id).is_ok(), "a world has room for 2^32 tables");
        for &component in &components {
            stores[component].add_column(id);
        }
        let needs_drop = |component: &usize| {
            let info = &stores[*component].info;
            info.drop_rows.is_some() || info.tracker.is_some() || info.role.is_indexed()
        };
        let has_data = |component: &usize| {
            let info = &stores[*component].info;
            info.row_bytes != 0 || info.toggle || needs_drop(component)
        };
        let column = |&component: &usize| {
            let ComponentInfo { move_row, retire_row, .. } = stores[component].info;
            TableColumn { component, data: stores[component].column(id), move_row, retire_row }
        };
        self.list.push(Table {
            entities: Vec::new(),
            generations: Vec::new(),
            capacity: 0,
            columns: components.iter().filter(|c| has_data(c)).map(column).collect(),
            has_toggles: components.iter().any(|&component| stores[component].info.toggle),
            needs_drop: components.iter().any(needs_drop),
            components: components.clone(),
            sparse_hints: 0,
            last_edge: (TableEdge::NONE, 0),
        });
        self.by_components.insert(components, id);
        id
    }
}
