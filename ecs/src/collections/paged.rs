//! A value for each entity index, with memory only near the indices that are used.

use alloc::boxed::Box;
use alloc::vec::Vec;

const PAGE: usize = 128;

/// Every index has a value, which is the default until it is set.
pub struct Paged<T>(pub(crate) Vec<Option<Box<[T]>>>);

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

clone_by_field!(Paged<T> { 0 });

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

    /// As [`get_mut`](Self::get_mut), unless that would allocate.
    #[inline]
    pub fn get_existing_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.0.get_mut(index as usize / PAGE)?.as_mut()?[index as usize % PAGE])
    }

    /// Frees each page whose values are all unused, and so gives them the default.
    pub fn shrink(&mut self, is_unused: impl Fn(&T) -> bool) {
        for page in &mut self.0 {
            page.take_if(|page| page.iter().all(&is_unused));
        }
        while self.0.pop_if(|page| page.is_none()).is_some() {}
        self.0.shrink_to_fit();
    }

    /// Gives every index the default again, and keeps the memory.
    pub fn reset(&mut self) {
        self.0.iter_mut().flatten().for_each(|page| page.fill_with(T::default));
    }

    /// Each index that has memory, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages = self.0.iter().enumerate().filter_map(|(n, page)| Some((n, page.as_ref()?)));
        pages.flat_map(|(n, page)| {
            (n * PAGE..).zip(page).map(|(index, value)| (index as u32, value))
        })
    }
}
