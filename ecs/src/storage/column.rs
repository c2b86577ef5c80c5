//! The memory of one column.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use alloc::vec::Vec;
use core::{mem, ptr};

use super::{BLOCK, ComponentInfo, Storage};

/// Columns start on a cache line, so that no vector load straddles two.
const LINE: usize = 64;

/// An allocation for one component's values. It knows neither their type nor how many
/// there are: its store passes the same `info` to every call, and frees it.
pub struct Column {
    /// Null if the table lacks this component; else aligned, even with no capacity.
    pub(super) data: *mut u8,
    pub(super) bytes: usize,
}

impl Column {
    pub const ABSENT: Self = Self { data: ptr::null_mut(), bytes: 0 };

    pub fn empty(info: &ComponentInfo) -> Self {
        Self { data: ptr::without_provenance_mut(info.align.max(LINE)), bytes: 0 }
    }

    fn layout(info: &ComponentInfo, bytes: usize) -> Layout {
        Layout::from_size_align(bytes, info.align.max(LINE)).expect("a column is too large")
    }

    /// Makes room for `rows` in all, keeping the values.
    pub fn grow(&mut self, info: &ComponentInfo, rows: usize) {
        let rows = if info.split { rows.div_ceil(BLOCK).saturating_mul(BLOCK) } else { rows };
        let new = Self::layout(info, rows.saturating_mul(info.row_bytes));
        if new.size() <= self.bytes {
            return;
        }
        // Not `realloc`: at this alignment the system allocator copies too, and the advice
        // must come before the pages are first touched.
        // SAFETY: the size is above zero.
        let data = unsafe { alloc(new) };
        if data.is_null() {
            handle_alloc_error(new);
        }
        ask_for_huge_pages(data, new.size());
        // SAFETY: the new allocation is the larger, and is apart from the old.
        unsafe { ptr::copy_nonoverlapping(self.data, data, self.bytes) };
        mem::replace(self, Self { data, bytes: new.size() }).free(info);
    }

    /// Frees the memory, and drops no value.
    pub fn free(self, info: &ComponentInfo) {
        if self.bytes != 0 {
            // SAFETY: `data` was allocated with this layout.
            unsafe { dealloc(self.data, Self::layout(info, self.bytes)) }
        }
    }
}

impl Storage {
    /// An empty vector that is about to be filled. Were it large, most of the time would otherwise
    /// go on page faults.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub(crate) fn bulk_vec<T>(capacity: usize) -> Vec<T> {
        let mut items = Vec::<T>::with_capacity(capacity);
        ask_for_huge_pages(items.as_mut_ptr().cast(), capacity * size_of::<T>());
        items
    }
}

/// Asks Linux to back the whole huge pages within an allocation as such. A system that uses
/// few fields of a wide component would otherwise miss the TLB at every block.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn ask_for_huge_pages(data: *mut u8, bytes: usize) {
    use core::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }

    let skipped = data.addr().wrapping_neg() % HUGE_PAGE;
    let advised = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if advised != 0 {
        // SAFETY: this advice changes neither the contents of memory nor who may use it. If it
        // is refused, the pages stay as they are.
        unsafe { madvise(data.wrapping_add(skipped).cast(), advised, MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
fn ask_for_huge_pages(_: *mut u8, _: usize) {}
