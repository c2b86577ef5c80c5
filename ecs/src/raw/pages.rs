//! Advice to Linux about the pages of large allocations. Elsewhere it does nothing.

use core::ops::Range;

const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy)]
enum Advice {
    HugePages,
    #[cfg(feature = "serde")]
    MapNow,
}

/// Asks for the whole huge pages within an allocation to be backed as such. A system that uses
/// few fields of a wide component would otherwise miss the TLB at every block.
pub fn ask_for_huge_pages(data: *mut u8, bytes: usize) {
    advise(data, whole_pages(data.addr()..data.addr() + bytes, HUGE_PAGE), Advice::HugePages);
}

/// For an allocation that is about to be filled: maps the small pages at its ends with a call
/// for each end, rather than a fault for each page.
#[cfg(feature = "serde")]
pub fn map_ends(data: *mut u8, bytes: usize) {
    /// A multiple of any small page's size.
    const STEP: usize = 64 << 10;
    let all = data.addr()..data.addr() + bytes;
    let huge = whole_pages(all.clone(), HUGE_PAGE);
    if !huge.is_empty() {
        for end in [all.start..huge.start, huge.end..all.end] {
            advise(data, whole_pages(end, STEP), Advice::MapNow);
        }
    }
}

#[cfg(feature = "serde")]
impl super::Storage {
    /// An empty vector that is about to be filled. Were it large, most of the time would otherwise
    /// go on page faults.
    pub(crate) fn bulk_vec<T>(capacity: usize) -> alloc::vec::Vec<T> {
        let mut items = alloc::vec::Vec::<T>::with_capacity(capacity);
        let (data, bytes) = (items.as_mut_ptr().cast(), capacity * size_of::<T>());
        ask_for_huge_pages(data, bytes);
        map_ends(data, bytes);
        items
    }
}

fn whole_pages(addresses: Range<usize>, page: usize) -> Range<usize> {
    addresses.start.saturating_add(page - 1) / page * page..addresses.end / page * page
}

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn advise(data: *mut u8, addresses: Range<usize>, advice: Advice) {
    let advice = match advice {
        Advice::HugePages => libc::MADV_HUGEPAGE,
        #[cfg(feature = "serde")]
        Advice::MapNow => libc::MADV_POPULATE_WRITE,
    };
    if !addresses.is_empty() {
        // SAFETY: neither advice changes the contents of memory, or who may use it. If it is
        // refused, the pages stay as they are.
        unsafe { libc::madvise(data.with_addr(addresses.start).cast(), addresses.len(), advice) };
    }
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
fn advise(_: *mut u8, _: Range<usize>, _: Advice) {}
