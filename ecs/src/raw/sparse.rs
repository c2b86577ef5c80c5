//! A set of entity indices, each of which has a row in a dense list.
//!
//! Invariant: the cell of each member holds one more than its row, and every other cell is zero.

use alloc::vec::Vec;

use crate::collections::{Paged, allocated, first_if_consecutive, lanes_where};

/// The set's memory grows with its members rather than with the highest index. Only
/// [`reserve`](Self::reserve) raises the capacity, so that the owner can keep a column as large.
#[derive(Default)]
pub(super) struct SparseSet {
    /// The member in each row.
    members: Vec<u32>,
    rows: Paged<u32>,
}

impl SparseSet {
    #[inline]
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn capacity(&self) -> usize {
        self.members.capacity()
    }

    #[inline]
    pub fn row(&self, index: u32) -> Option<usize> {
        (self.rows.get(index) as usize).checked_sub(1)
    }

    /// A bit for each entity of a block that is a member.
    #[inline(never)]
    pub fn members_among(&self, entities: &[u32]) -> u64 {
        let Some(first) = first_if_consecutive(entities) else {
            return lanes_where(entities, |&index| self.row(index).is_some());
        };
        let in_page = |from: usize, most: usize| {
            let (rows, len) = self.rows.rest_of_page(from as u32);
            (lanes_where(&rows[..most.min(rows.len())], |&row| row != 0), len)
        };
        let (lanes, here) = in_page(first, entities.len());
        let beyond = entities.len().saturating_sub(here);
        lanes | if beyond == 0 { 0 } else { in_page(first + here, beyond).0 << here }
    }

    /// Adds an index in a new last row, unless the index is a member or the set must allocate.
    #[inline(always)]
    pub fn try_push(&mut self, index: u32) -> Option<usize> {
        let (cell, row) = (self.rows.get_existing_mut(index)?, self.members.len());
        if *cell != 0 || row == self.members.capacity() {
            return None;
        }
        self.members.push(index);
        *cell = row as u32 + 1;
        Some(row)
    }

    /// Makes room for `more` members. `grow` is given the new capacity before the set changes.
    pub fn reserve(&mut self, more: usize, grow: impl FnOnce(usize)) {
        if self.capacity() - self.members.len() < more {
            let mut larger =
                Vec::with_capacity((self.members.len() + more).max(2 * self.capacity()));
            grow(larger.capacity());
            larger.append(&mut self.members);
            self.members = larger;
        }
    }

    /// Makes sure that there is a page for an index.
    pub fn add_page(&mut self, index: u32) {
        if self.rows.get_existing_mut(index).is_none() {
            // A component that moves from entity to entity leaves empty pages behind.
            if self.rows.pages() >= 2 * self.members.len() + 16 {
                self.rows.shrink(|&row| row == 0);
            }
            self.rows.get_mut(index);
        }
    }

    /// Removes a member, and returns its row and the last row. The last member fills the gap.
    #[inline(always)]
    pub fn remove(&mut self, index: u32) -> Option<(usize, usize)> {
        let own = self.rows.position(index)?;
        let cell = *self.rows.cells_mut().get(own)?;
        let (row, last) = ((cell as usize).checked_sub(1)?, self.members.len().wrapping_sub(1));
        // SAFETY: the index is a member, so `row` and `last` are rows. The last member's cell isn't
        // zero, so it has a page.
        unsafe {
            let moved = *self.members.get_unchecked(last);
            let other = self.rows.position(moved).unwrap_unchecked();
            let cells = self.rows.cells_mut();
            *self.members.get_unchecked_mut(row) = moved;
            self.members.set_len(last);
            *cells.get_unchecked_mut(other) = cell;
            *cells.get_unchecked_mut(own) = 0;
        }
        Some((row, last))
    }

    /// Removes every member, and keeps the memory.
    pub fn clear(&mut self) {
        self.members.clear();
        self.rows.reset();
    }

    /// Copies the members of `source`. This set must already have room for them.
    pub fn copy_members(&mut self, source: &Self) {
        assert!(source.members.len() <= self.capacity(), "room was reserved");
        self.members.clone_from(&source.members);
        self.rows.clone_from(&source.rows);
    }

    pub fn shrink(&mut self) {
        self.members.shrink_to_fit();
        self.rows.shrink(|&row| row == 0);
    }

    pub fn bytes(&self) -> usize {
        allocated(&self.members) + self.rows.bytes()
    }
}
