//! A value for each entity index, with memory only near the indices that are used.

use alloc::boxed::Box;
use alloc::vec::Vec;

const PAGE: usize = 128;

/// Every index has a value, which is the default until it is set.
pub struct Paged<T>(Vec<Option<Box<[T]>>>);

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Paged<T> {
    #[inline]
    pub fn get(&self, index: u32) -> T
    where
        T: Copy,
    {
        let page = self.0.get(index as usize / PAGE).and_then(Option::as_ref);
        page.map_or_else(T::default, |page| page[index as usize % PAGE])
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let page = index as usize / PAGE;
        if self.0.len() <= page {
            self.0.resize_with(page + 1, || None);
        }
        let page = self.0[page].get_or_insert_with(|| (0..PAGE).map(|_| T::default()).collect());
        &mut page[index as usize % PAGE]
    }
}
