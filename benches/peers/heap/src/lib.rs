//! Controls and reads the C allocator, which Rust's default allocator and flecs both use.
//!
//! This needs glibc. Elsewhere the allocator is left as it is, and the heap can't be weighed.

/// Stops the allocator adapting to what has been freed so far. Otherwise, whether a contender pays
/// for page faults depends on which workloads ran before it.
pub fn fix_thresholds() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (option, mebibytes) in [(libc::M_MMAP_THRESHOLD, 3), (libc::M_TRIM_THRESHOLD, 64)] {
        // SAFETY: takes no pointer, and both values are within their documented ranges.
        unsafe { libc::mallopt(option, mebibytes << 20) };
    }
}

/// The bytes allocated and not yet freed.
pub fn bytes_in_use() -> Option<usize> {
    cfg_select! {
        all(target_os = "linux", target_env = "gnu") => {
            // SAFETY: only reads the allocator's statistics.
            let heap = unsafe { libc::mallinfo2() };
            Some(heap.uordblks + heap.hblkhd)
        }
        _ => None,
    }
}
