//! Measuring the memory of containers, and deciding when to give it back.

use alloc::vec::Vec;

/// Whether a schedule should give back room for `peak` items, now that it needs room for `need`.
/// The gap keeps a workload that only fluctuates from allocating again and again.
pub(crate) fn is_oversized(peak: usize, need: usize) -> bool {
    peak / 8 > need + 128
}

/// The bytes that a list has allocated.
pub(crate) fn allocated<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
