//! Measuring the memory of containers, and deciding when to free spare memory.

use alloc::vec::Vec;

/// Whether a schedule should give back room for `peak` items, when only `need` items need room.
/// The gap keeps a workload that only fluctuates from allocating again and again.
pub(crate) fn is_oversized(peak: usize, need: usize) -> bool {
    peak / 8 > need + 128
}

/// The bytes that a list has allocated.
pub(crate) fn allocated<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
