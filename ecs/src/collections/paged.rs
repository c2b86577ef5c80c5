//! A value for each entity index, with memory only near the indices that are used.

use alloc::vec::Vec;
use core::mem;

use super::capacity::allocated;

const PAGE: usize = 128;
/// A page that lies past the end of any `cells`, so that one bounds check also detects a missing page.
const NO_PAGE: u32 = u32::MAX;

/// Every index has a value, which is the default until it is set.
pub struct Paged<T> {
    /// The page of each run of `PAGE` indices.
    directory: Vec<u32>,
    cells: Vec<T>,
}

default_by_field!(Paged<T> { cells, directory });

clone_by_field!(Paged<T> { cells, directory });

impl<T: Default> Paged<T> {
    #[inline]
    fn position(&self, index: u32) -> Option<usize> {
        let page = *self.directory.get(index as usize / PAGE)? as usize;
        Some(page.wrapping_mul(PAGE) + index as usize % PAGE)
    }

    #[inline]
    pub fn get(&self, index: u32) -> T
    where
        T: Copy,
    {
        self.position(index).and_then(|at| self.cells.get(at)).copied().unwrap_or_default()
    }

    /// The values from `index` to the end of its page, and the number of indices in that range.
    /// There are no values if the page is absent.
    #[inline]
    pub fn rest_of_page(&self, index: u32) -> (&[T], usize) {
        let len = PAGE - index as usize % PAGE;
        let values = self.position(index).and_then(|at| self.cells.get(at..)?.get(..len));
        (values.unwrap_or_default(), len)
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let at = self.position(index).filter(|&at| at < self.cells.len());
        let at = at.unwrap_or_else(|| self.add_page(index));
        &mut self.cells[at]
    }

    /// Adds the page for an index, and returns the position of the index's cell.
    #[cold]
    fn add_page(&mut self, index: u32) -> usize {
        let (run, start) = (index as usize / PAGE, self.cells.len());
        self.directory.resize(self.directory.len().max(run + 1), NO_PAGE);
        self.cells.resize_with(start + PAGE, T::default);
        self.directory[run] = (start / PAGE) as u32;
        start + index as usize % PAGE
    }

    /// As [`get_mut`](Self::get_mut), but `None` if the index has no page.
    #[inline]
    pub fn get_existing_mut(&mut self, index: u32) -> Option<&mut T> {
        let at = self.position(index)?;
        self.cells.get_mut(at)
    }

    pub fn pages(&self) -> usize {
        self.cells.len() / PAGE
    }

    /// Frees each page whose values are all unused, so that its indices have the default again.
    pub fn shrink(&mut self, is_unused: impl Fn(&T) -> bool) {
        let mut old = mem::take(&mut self.cells);
        for page in self.directory.iter_mut().filter(|page| **page != NO_PAGE) {
            let values = &mut old[*page as usize * PAGE..][..PAGE];
            *page = NO_PAGE;
            if !values.iter().all(&is_unused) {
                *page = (self.cells.len() / PAGE) as u32;
                self.cells.extend(values.iter_mut().map(mem::take));
            }
        }
        while self.directory.pop_if(|page| *page == NO_PAGE).is_some() {}
        self.directory.shrink_to_fit();
        self.cells.shrink_to_fit();
    }

    /// Gives every index the default again, and keeps the memory.
    pub fn reset(&mut self) {
        self.cells.fill_with(T::default);
    }

    /// Each index that has memory, in ascending order, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let firsts = (0..self.directory.len()).map(|run| (run * PAGE) as u32);
        firsts.flat_map(|first| (first..=u32::MAX).zip(self.rest_of_page(first).0))
    }

    pub fn bytes(&self) -> usize {
        allocated(&self.directory) + allocated(&self.cells)
    }
}
