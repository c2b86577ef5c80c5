//! Measuring the memory of containers, and deciding when to give it back.

/// Whether a schedule should give back room for `peak` items, now that it needs room for `need`.
/// The gap keeps a workload that only fluctuates from allocating again and again.
pub(crate) fn is_oversized(peak: usize, need: usize) -> bool {
    peak / 8 > need + 128
}
