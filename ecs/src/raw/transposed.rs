//! A few values of any `Copy` type, stored as an array for each word.

use core::mem::MaybeUninit;
use core::ptr;

/// `N` values, laid out so that a loop over them can load each of their fields as a vector.
///
/// Invariant: the `n`th word of lane `l` is word `n * N + l` of the memory, and the words of each
/// lane are those of a valid `T`. Words are copied as bytes, which keeps padding and pointers.
#[derive(Clone, Copy)]
pub struct Transposed<T: Copy, const N: usize>([MaybeUninit<T>; N]);

impl<T: Copy, const N: usize> Transposed<T, N> {
    /// An alignment, so it divides the size of `T`.
    const WORD: usize = if align_of::<T>() < 8 { align_of::<T>() } else { 8 };
    const WORDS: usize = size_of::<T>() / Self::WORD;

    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        let mut this = Self([MaybeUninit::uninit(); N]);
        for lane in 0..N {
            this.set(lane, value(lane));
        }
        this
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        assert!(lane < N);
        let mut value = MaybeUninit::<T>::uninit();
        let (from, to) = (self.0.as_ptr().cast::<u8>(), value.as_mut_ptr().cast::<u8>());
        for word in 0..Self::WORDS {
            let (in_array, own) = (lane * Self::WORD, word * Self::WORD);
            // SAFETY: the lane and the word are in range, so each pointer is within its memory.
            unsafe {
                ptr::copy_nonoverlapping(from.add(in_array).add(own * N), to.add(own), Self::WORD)
            };
        }
        // SAFETY: by the invariant, those were all the words of a valid `T`, which is `Copy`.
        unsafe { value.assume_init() }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        assert!(lane < N);
        let (from, to) = ((&raw const value).cast::<u8>(), self.0.as_mut_ptr().cast::<u8>());
        for word in 0..Self::WORDS {
            let (in_array, own) = (lane * Self::WORD, word * Self::WORD);
            // SAFETY: the lane and the word are in range, so each pointer is within its memory. Nothing can panic before
            // the last word, so the lane holds a valid `T` again.
            unsafe {
                ptr::copy_nonoverlapping(from.add(own), to.add(in_array).add(own * N), Self::WORD)
            };
        }
    }
}
