//! Which entities have a sparse component, and in which row of its one column.

#![forbid(unsafe_code)]

use alloc::vec::Vec;

const PAGE: usize = 128;
const NONE: u32 = u32::MAX;

/// A set of entity indices. The index is paged, so its size follows the members rather
/// than the highest index.
#[derive(Default)]
pub struct SparseSet {
    /// The member in each row.
    members: Vec<u32>,
    /// For each run of `PAGE` indices, its page. Page 0 is shared, and stays empty.
    directory: Vec<u32>,
    pages: Vec<[u32; PAGE]>,
}

impl SparseSet {
    #[inline]
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    #[inline]
    pub fn row(&self, index: u32) -> Option<usize> {
        let page = *self.directory.get(index as usize / PAGE)?;
        let row = self.pages.get(page as usize)?[index as usize % PAGE];
        (row != NONE).then_some(row as usize)
    }

    /// Adds an index that isn't a member, in a new last row.
    #[inline]
    pub(super) fn push(&mut self, index: u32) {
        if self.directory.get(index as usize / PAGE).is_none_or(|&page| page == 0) {
            self.make_page(index);
        }
        *self.cell(index) = self.members.len() as u32;
        self.members.push(index);
    }

    /// Removes the member in `row`, and moves the last one there.
    #[inline]
    pub(super) fn swap_remove(&mut self, row: usize) {
        let index = self.members.swap_remove(row);
        if let Some(&moved) = self.members.get(row) {
            *self.cell(moved) = row as u32;
        }
        *self.cell(index) = NONE;
    }

    #[inline]
    fn cell(&mut self, index: u32) -> &mut u32 {
        let page = self.directory[index as usize / PAGE];
        &mut self.pages[page as usize][index as usize % PAGE]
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
        self.directory[run] = self.pages.len() as u32;
        self.pages.push([NONE; PAGE]);
    }

    fn drop_empty_pages(&mut self) {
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
