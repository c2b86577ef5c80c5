//! Who is in each cell of a grid. Cells are known by their numbers.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::gather::SlotMap;
use crate::entity::Entity;
use crate::random::Random;

/// Set in the head of a cell with no entries. The other bits are its position in `CellIndex::empties`.
const EMPTY: u32 = 1 << 31;
/// The cell of an entry that has been removed. No grid has a cell with this number.
const NOWHERE: u64 = u64::MAX;
/// How many cells of a row are tested at once.
const WINDOW: usize = 8;

/// The entries of a cell form a ring, in the order of their arrival.
#[derive(Clone, Copy)]
pub struct CellEntry<T> {
    pub entity: Entity,
    pub data: T,
    cell: u64,
    next: u32,
    previous: u32,
}

pub struct CellIndex<T> {
    entries: Vec<CellEntry<T>>,
    /// The first entry of each cell. It is empty for a grid that is far larger than its crowd, which
    /// uses `sparse_heads`.
    heads: Vec<u32>,
    sparse_heads: HashMap<u64, u32>,
    /// The data of each of `heads`, and then a spare window.
    firsts: Vec<Option<T>>,
    cells: u64,
    occupied: u64,
    /// How many entries aren't the first of their cell.
    sharers: usize,
    /// Every empty cell, once a nearly full grid has been asked for one.
    empties: Option<Vec<u64>>,
    /// Filled only for an index that can be changed.
    slots: SlotMap,
}

default_by_field!(CellIndex<T> { entries, heads, sparse_heads, firsts, cells, occupied, sharers, empties, slots });

impl<T: Copy> CellIndex<T> {
    /// Empties the index, for about this many entities on this many cells.
    pub fn clear(&mut self, cells: u64, entities: usize) {
        let is_dense = cells <= 32 * entities as u64 + (1 << 14);
        let listed = if is_dense { cells as usize } else { 0 };
        self.entries.clear();
        self.entries.reserve(entities);
        self.heads.clear();
        self.heads.resize(listed, EMPTY);
        self.sparse_heads.clear();
        self.firsts.clear();
        self.firsts.resize(listed + WINDOW, None);
        (self.cells, self.occupied, self.sharers, self.empties) = (cells, 0, 0, None);
    }

    #[inline(always)]
    fn head(&self, cell: u64) -> u32 {
        if self.heads.is_empty() { self.sparse_head(cell) } else { self.heads[cell as usize] }
    }

    #[inline(never)]
    fn sparse_head(&self, cell: u64) -> u32 {
        self.sparse_heads.get(&cell).copied().unwrap_or(EMPTY)
    }

    #[inline(always)]
    fn set_head(&mut self, cell: u64, head: u32, data: Option<T>) {
        if self.heads.is_empty() {
            return self.set_sparse_head(cell, head);
        }
        (self.heads[cell as usize], self.firsts[cell as usize]) = (head, data);
    }

    #[inline(never)]
    fn set_sparse_head(&mut self, cell: u64, head: u32) {
        match head == EMPTY {
            true => self.sparse_heads.remove(&cell),
            false => self.sparse_heads.insert(cell, head),
        };
    }

    #[inline(always)]
    pub fn is_empty(&self, cell: u64) -> bool {
        self.head(cell) >= EMPTY
    }

    #[inline(always)]
    pub fn in_cell(&self, cell: Option<u64>) -> impl Iterator<Item = &CellEntry<T>> + Clone {
        let head = cell.map_or(EMPTY, |cell| self.head(cell));
        let entry = |slot: u32| &self.entries[slot as usize];
        core::iter::successors((head < EMPTY).then(|| entry(head)), move |last| {
            (last.next != head).then(|| entry(last.next))
        })
    }

    /// Whether [`count_in_rows`](Self::count_in_rows) can count the cells within this radius.
    #[inline(always)]
    pub fn counts_rows(&self, radius: u32) -> bool {
        (self.sharers == 0) & !self.heads.is_empty() & (radius < WINDOW as u32 / 2)
    }

    /// How many entries pass a test, in up to a window of `rows` of `len` cells. The first row starts at the
    /// cell `first`, and each other row `stride` cells later.
    #[inline(always)]
    pub fn count_in_rows(
        &self,
        first: u64,
        [len, rows, stride]: [u32; 3],
        test: &impl Fn(T) -> bool,
    ) -> usize {
        // Hidden from the optimiser, which would unroll the loop before it could vectorise it.
        let (width, mut counts) = (core::hint::black_box(WINDOW) & WINDOW, [0_u8; WINDOW]);
        for row in 0..rows as usize {
            let window = &self.firsts[first as usize + row * stride as usize..][..WINDOW];
            for lane in 0..width {
                counts[lane] += u8::from(window[lane].is_some_and(test));
            }
        }
        // The product's top byte is the sum of the bytes that the shift has left.
        let kept = u64::from_le_bytes(counts) << (8 * (WINDOW as u32 - len));
        (kept.wrapping_mul(0x0101_0101_0101_0101) >> 56) as usize
    }

    /// The data of a cell's first entry, if the index [counts rows](Self::counts_rows).
    #[inline(always)]
    pub fn first_in(&self, cell: u64) -> Option<T> {
        self.firsts[cell as usize]
    }

    /// Whether `find` can be made to give a new entry for this handle, and lose no other entity's.
    pub fn can_name(&self, entity: Entity) -> bool {
        let held = self.entries.get(self.slots.get(entity)).filter(|it| it.cell != NOWHERE);
        entity != Entity::PLACEHOLDER && held.is_none_or(|it| it.entity.index() != entity.index())
    }

    /// Adds an entity that has no entry. Only one that `is_named` can be found by its handle.
    #[inline(always)]
    pub fn push(&mut self, entity: Entity, cell: u64, data: T, is_named: bool) {
        let slot = self.entries.len() as u32;
        assert!(slot < EMPTY, "a grid has room for 2^31 entities");
        if is_named {
            self.slots.set(entity, slot as usize);
        }
        let (next, previous) = self.enter(slot, cell, data);
        self.entries.push(CellEntry { entity, data, cell, next, previous });
    }

    /// Makes room for a slot at the end of a cell's ring, and returns its `next` and its `previous`.
    #[inline(always)]
    fn enter(&mut self, slot: u32, cell: u64, data: T) -> (u32, u32) {
        let head = self.head(cell);
        if head < EMPTY {
            let last = core::mem::replace(&mut self.entries[head as usize].previous, slot);
            self.entries[last as usize].next = slot;
            self.sharers += 1;
            return (head, last);
        }
        if self.empties.is_some() {
            self.unlist_empty(head - EMPTY);
        }
        self.set_head(cell, slot, Some(data));
        self.occupied += 1;
        (slot, slot)
    }

    #[cold]
    fn unlist_empty(&mut self, position: u32) {
        let empties = self.empties.get_or_insert_default();
        empties.swap_remove(position as usize);
        if let Some(&moved) = empties.get(position as usize) {
            self.set_head(moved, EMPTY + position, None);
        }
    }

    /// The slot and the data of an entity, if it is in a cell.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<(usize, T)> {
        let slot = self.slots.get(entity);
        let entry =
            self.entries.get(slot).filter(|it| it.entity == entity && it.cell != NOWHERE)?;
        Some((slot, entry.data))
    }

    /// Takes an entry out of its cell.
    #[inline]
    pub fn leave(&mut self, slot: usize) {
        let CellEntry { cell, next, previous, .. } = self.entries[slot];
        self.entries[slot].cell = NOWHERE;
        if next as usize == slot {
            let position = self.empties.as_mut().map_or(0, |empties| {
                empties.push(cell);
                empties.len() as u32 - 1
            });
            self.set_head(cell, EMPTY + position, None);
            self.occupied -= 1;
            return;
        }
        self.entries[next as usize].previous = previous;
        self.entries[previous as usize].next = next;
        self.sharers -= 1;
        if self.head(cell) as usize == slot {
            self.set_head(cell, next, Some(self.entries[next as usize].data));
        }
    }

    /// Moves an entry to the end of a cell's ring.
    #[inline]
    pub fn shift(&mut self, slot: usize, cell: u64, data: T) {
        self.leave(slot);
        let (next, previous) = self.enter(slot as u32, cell, data);
        self.entries[slot] = CellEntry { data, cell, next, previous, ..self.entries[slot] };
    }

    /// Tries random cells, unless the grid is so full that a list of its empty cells is quicker.
    #[inline(always)]
    pub fn random_empty(&mut self, random: &mut Random) -> Option<u64> {
        if self.cells - self.occupied <= self.cells / 16 {
            return self.listed_empty(random);
        }
        loop {
            let cell = random.range(0..self.cells);
            if self.is_empty(cell) {
                return Some(cell);
            }
        }
    }

    #[cold]
    fn listed_empty(&mut self, random: &mut Random) -> Option<u64> {
        if self.empties.is_none() {
            let empties = Vec::from_iter((0..self.cells).filter(|&cell| self.is_empty(cell)));
            (EMPTY..).zip(&empties).for_each(|(head, &cell)| self.set_head(cell, head, None));
            self.empties = Some(empties);
        }
        random.choose(self.empties.as_ref()?).copied()
    }
}
