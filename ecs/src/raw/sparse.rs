//! Which entities have a sparse component, and in which row of its one column.
//!
//! Invariants:
//! 1. Every entry of `directory` is the number of one of `pages`.
//! 2. The cell of each member holds its row, and every other cell holds `NONE`.

use alloc::vec::Vec;

use crate::collections::{first_if_consecutive, lanes_where};

const PAGE: usize = 128;
const NONE: u32 = u32::MAX;

/// A set of entity indices. The index is paged, so its size follows the members rather
/// than the highest index.
#[derive(Default)]
pub struct SparseSet {
    /// The member in each row.
    pub(super) members: Vec<u32>,
    /// For each run of `PAGE` indices, its page. Page 0 is shared, and stays empty.
    pub(super) directory: Vec<u32>,
    pub(super) pages: Vec<[u32; PAGE]>,
}

impl SparseSet {
    #[inline]
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    #[inline]
    pub fn row(&self, index: u32) -> Option<usize> {
        let page = *self.directory.get(index as usize / PAGE)?;
        // SAFETY: invariant 1.
        let row = unsafe { self.pages.get_unchecked(page as usize) }[index as usize % PAGE];
        (row != NONE).then_some(row as usize)
    }

    /// A bit for each entity of a block that is a member.
    #[inline(never)]
    pub fn members_among(&self, entities: &[u32]) -> u64 {
        let Some(first) = first_if_consecutive(entities) else {
            return lanes_where(entities, |&index| self.row(index).is_some());
        };
        let in_page = |from: usize, most: usize| match self.directory.get(from / PAGE) {
            None | Some(0) => 0,
            Some(&page) => {
                let cells = &self.pages[page as usize][from % PAGE..];
                lanes_where(&cells[..most.min(cells.len())], |&row| row != NONE)
            }
        };
        let here = entities.len().min(PAGE - first % PAGE);
        let beyond = entities.len() - here;
        in_page(first, here) | if beyond == 0 { 0 } else { in_page(first + here, beyond) << here }
    }

    /// Adds an index in a new last row, unless it is a member or something has to grow first.
    #[inline]
    pub(super) fn try_push(&mut self, index: u32) -> Option<usize> {
        let page = *self.directory.get(index as usize / PAGE).filter(|&&page| page != 0)?;
        // SAFETY: invariant 1.
        let page = unsafe { self.pages.get_unchecked_mut(page as usize) };
        let (cell, row) = (&mut page[index as usize % PAGE], self.members.len());
        if *cell != NONE || row == self.members.capacity() {
            return None;
        }
        // SAFETY: there is room.
        unsafe { push_within_capacity(&mut self.members, index) };
        *cell = row as u32;
        Some(row)
    }

    /// Makes room to push an index. `grow` is told the new capacity before the set has it.
    pub(super) fn make_room(&mut self, index: u32, grow: impl FnOnce(usize)) {
        if self.directory.get(index as usize / PAGE).is_none_or(|&page| page == 0) {
            self.make_page(index);
        }
        if self.members.len() == self.members.capacity() {
            let mut larger = Vec::with_capacity((2 * self.members.len()).max(1));
            grow(larger.capacity());
            larger.append(&mut self.members);
            self.members = larger;
        }
    }

    /// Removes a member, and returns its row and the last row, whose member takes its place.
    #[inline]
    pub(super) fn remove(&mut self, index: u32) -> Option<(usize, usize)> {
        let page = *self.directory.get(index as usize / PAGE)? as usize;
        // SAFETY: invariant 1; and by invariant 2, the row is a member's, the last member has a
        // page of its own, and there is one to pop.
        unsafe {
            let row = self.pages.get_unchecked(page)[index as usize % PAGE];
            if row == NONE {
                return None;
            }
            let last = self.members.len() - 1;
            let moved = *self.members.get_unchecked(last);
            let moved_page = *self.directory.get_unchecked(moved as usize / PAGE) as usize;
            *self.members.get_unchecked_mut(row as usize) = moved;
            self.members.set_len(last);
            self.pages.get_unchecked_mut(moved_page)[moved as usize % PAGE] = row;
            self.pages.get_unchecked_mut(page)[index as usize % PAGE] = NONE;
            Some((row as usize, last))
        }
    }

    #[cold]
    fn make_page(&mut self, index: u32) {
        // A component that roams from entity to entity leaves empty pages behind.
        if self.pages.len() > 2 * self.members.len() + 16 {
            self.drop_empty_pages();
        }
        if self.pages.is_empty() {
            self.pages.push([NONE; PAGE]);
        }
        let run = index as usize / PAGE;
        if self.directory.len() <= run {
            self.directory.resize(run + 1, 0);
        }
        self.pages.push([NONE; PAGE]);
        self.directory[run] = self.pages.len() as u32 - 1;
    }

    pub(super) fn drop_empty_pages(&mut self) {
        let old = core::mem::replace(&mut self.pages, alloc::vec![[NONE; PAGE]]);
        for page in self.directory.iter_mut().filter(|page| **page != 0) {
            let rows = &old[*page as usize];
            if rows.iter().all(|&row| row == NONE) {
                *page = 0;
            } else {
                *page = self.pages.len() as u32;
                self.pages.push(*rows);
            }
        }
    }
}

/// # Safety
///
/// The vector has spare capacity.
#[inline(always)]
pub(super) unsafe fn push_within_capacity(indices: &mut alloc::vec::Vec<u32>, index: u32) {
    let len = indices.len();
    debug_assert!(len < indices.capacity());
    // SAFETY: the caller's promise.
    unsafe {
        indices.as_mut_ptr().add(len).write(index);
        indices.set_len(len + 1);
    }
}
