//! Groups of values of any `Copy` type, each group stored as an array for each word.
//!
//! Invariants:
//! 1. In a group of `N`, the `n`th word of lane `l` is word `n * N + l` of the group's memory, and the
//!    words of each lane are those of a valid `T`. They are copied as bytes, which keeps pointers.
//! 2. A group is never moved as a value, which could lose the bytes that lie where a `T` has padding.
//!    A `Vec` that grows copies every byte.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr;

/// Groups of `N` values, laid out so that a loop over a group can load each field as a vector.
pub struct TransposedVec<T, const N: usize>(Vec<[MaybeUninit<T>; N]>);

/// One group of a [`TransposedVec`].
#[derive(Clone, Copy)]
pub struct Transposed<'a, T, const N: usize>(&'a [MaybeUninit<T>; N]);

/// The size of a word of `T`. It is an alignment, so it divides the size of `T`.
const fn word<T>() -> usize {
    if align_of::<T>() < 8 { align_of::<T>() } else { 8 }
}

impl<T, const N: usize> Default for TransposedVec<T, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy, const N: usize> TransposedVec<T, N> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, values: [T; N]) {
        let group = self.0.len();
        self.0.push([MaybeUninit::uninit(); N]);
        // Nothing here can panic, so no lane stays without its value.
        (0..N).for_each(|lane| self.set(group, lane, values[lane]));
    }

    #[inline(always)]
    pub fn group(&self, group: usize) -> Transposed<'_, T, N> {
        Transposed(&self.0[group])
    }

    #[inline(always)]
    pub fn set(&mut self, group: usize, lane: usize, value: T) {
        assert!(lane < N);
        let (from, to) = ((&raw const value).cast::<u8>(), self.0[group].as_mut_ptr().cast::<u8>());
        for nth in 0..size_of::<T>() / word::<T>() {
            let (in_array, own) = (lane * word::<T>(), nth * word::<T>());
            // SAFETY: the lane and the word are in range, so each pointer is within its memory. Nothing
            // can panic before the last word, so the lane holds a valid `T` again (1).
            unsafe {
                ptr::copy_nonoverlapping(from.add(own), to.add(in_array).add(own * N), word::<T>())
            };
        }
    }
}

impl<T: Copy, const N: usize> Transposed<'_, T, N> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> T {
        assert!(lane < N);
        let mut value = MaybeUninit::<T>::uninit();
        let (from, to) = (self.0.as_ptr().cast::<u8>(), value.as_mut_ptr().cast::<u8>());
        for nth in 0..size_of::<T>() / word::<T>() {
            // In two steps, or LLVM loses sight of the stride over the lanes.
            let (in_array, own) = (lane * word::<T>(), nth * word::<T>());
            // SAFETY: the lane and the word are in range, so each pointer is within its memory.
            unsafe {
                ptr::copy_nonoverlapping(from.add(in_array).add(own * N), to.add(own), word::<T>())
            };
        }
        // SAFETY: those were all the words of a valid `T` (1, 2), which is `Copy`.
        unsafe { value.assume_init() }
    }
}
