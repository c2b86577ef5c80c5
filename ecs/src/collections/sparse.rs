//! A set of entity indices, each of which has a row in a dense list.

use alloc::vec::Vec;
use core::mem;

use super::capacity::allocated;
use super::lanes::{first_if_consecutive, lanes_where};
use super::paged::Paged;

/// The set's memory grows with its members rather than with the highest index. Only
/// [`reserve`](Self::reserve) raises the capacity, so that the owner can keep a column as large.
#[derive(Default)]
pub struct SparseSet {
    /// The member in each row.
    members: Vec<u32>,
    /// One more than the row of each member, and zero for any other index.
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
        let cell = mem::take(self.rows.get_existing_mut(index)?);
        let (row, moved) = ((cell as usize).checked_sub(1)?, self.members.pop()?);
        if let Some(gap) = self.members.get_mut(row) {
            *gap = moved;
            *self.rows.get_existing_mut(moved)? = cell;
        }
        Some((row, self.members.len()))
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

    #[inline]
    pub fn shrink(&mut self) {
        self.members.shrink_to_fit();
        self.rows.shrink(|&row| row == 0);
    }

    pub fn bytes(&self) -> usize {
        allocated(&self.members) + self.rows.bytes()
    }
}
