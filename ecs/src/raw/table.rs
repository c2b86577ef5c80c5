//! Tables, and how to get from one to another.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashTable;

use super::component::{ComponentInfo, MoveRow, RetireRow};
use super::store::Store;

/// The entities that have one set of components, sparse ones aside. The values are in the
/// components' stores.
pub struct Table {
    /// The index of the entity in each row.
    pub(crate) entities: Vec<u32>,
    /// The generations of its first rows, for the kernels that want handles without a lookup.
    /// It stays empty until [one asks](super::Storage::cache_generations).
    pub(crate) generations: Vec<u32>,
    /// The rows that `entities` and every column have room for.
    pub(super) capacity: usize,
    /// Sorted.
    pub(crate) components: Box<[usize]>,
    /// The components that have anything to move or drop: all but the plain markers.
    pub(super) columns: Box<[TableColumn]>,
    /// Whether any value must be dropped, or its tracker or index told, when its entity goes.
    pub(super) needs_drop: bool,
    pub(super) has_toggles: bool,
    /// The sparse stores that an entity here may be in, so that a despawn asks no others.
    pub(super) sparse_hints: u64,
    /// The last move from here, and where it led. Structural changes come in runs.
    pub(super) last_move: (TableEdge, usize),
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

/// Identifies a change to a set of components: equal moves make equal changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TableEdge {
    /// The address of a bundle's description, or 0 for a removal.
    pub(crate) bundle: usize,
    /// Which of the bundle's `Option`s are `Some`, or the component to remove.
    pub(crate) detail: u64,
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
    /// Every move made so far: from, how, to.
    moves: HashTable<(usize, TableEdge, usize)>,
}

impl Tables {
    pub fn new() -> Self {
        let mut tables =
            Self { list: Vec::new(), by_components: BTreeMap::new(), moves: HashTable::new() };
        tables.add(Box::default(), &mut []);
        tables
    }

    /// The table that a move leads to. `edit` makes the same change to a list of components.
    pub fn follow(
        &mut self,
        stores: &mut [Store],
        from: usize,
        how: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        let known = self.moves.find(how.hash(from), |m| (m.0, m.1) == (from, how)).map(|m| m.2);
        let to = known.unwrap_or_else(|| self.learn_move(stores, from, how, edit));
        self.list[from].last_move = (how, to);
        to
    }

    /// Finds or makes the table with the components of `from` as `edit` changes them.
    #[cold]
    fn learn_move(
        &mut self,
        stores: &mut [Store],
        from: usize,
        how: TableEdge,
        edit: &dyn Fn(&mut Vec<usize>),
    ) -> usize {
        let mut components = self.list[from].components.to_vec();
        edit(&mut components);
        let to = self.with(components, stores);
        self.moves.insert_unique(how.hash(from), (from, how, to), |m| m.1.hash(m.0));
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
        self.list.iter_mut().for_each(|table| table.last_move = (TableEdge::NONE, 0));
        self.by_components.retain(|_, id| *id < len);
        self.moves.retain(|&mut (from, _, to)| from.max(to) < len);
        stores.iter_mut().filter(|store| !store.info.sparse).for_each(|store| store.truncate(len));
    }

    /// Forgets the tables that have no rows, but for table 0. The rest keep their order, and get
    /// new numbers, which the caller must give to their entities' slots.
    pub fn remove_empty(&mut self, stores: &mut [Store]) {
        let is_kept = |table: &Table| !table.entities.is_empty() || table.components.is_empty();
        let kept: Vec<_> = (0..self.list.len()).filter(|&id| is_kept(&self.list[id])).collect();
        stores.iter_mut().filter(|it| !it.info.sparse).for_each(|it| it.keep_columns(&kept));
        self.list.retain(is_kept);
        self.list.iter_mut().for_each(|table| table.last_move = (TableEdge::NONE, 0));
        self.by_components = self
            .list
            .iter()
            .enumerate()
            .map(|(id, table)| (table.components.clone(), id))
            .collect();
        self.shrink_to_fit();
    }

    /// The moves are a cache, and are learnt again.
    pub fn shrink_to_fit(&mut self) {
        self.list.shrink_to_fit();
        self.moves = HashTable::new();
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
            + self.moves.allocation_size()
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
            last_move: (TableEdge::NONE, 0),
        });
        self.by_components.insert(components, id);
        id
    }
}
