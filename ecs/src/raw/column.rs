//! The memory of one column.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ops::Range;
use core::{mem, ptr};

use super::component::ComponentInfo;
use super::pages::ask_for_huge_pages;
use crate::collections::BLOCK;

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

    /// Asks the processor to load these of its bytes, as far as it has them.
    #[inline]
    pub fn prefetch(&self, bytes: Range<usize>) {
        for offset in (bytes.start..bytes.end.min(self.bytes)).step_by(LINE) {
            let _line = self.data.wrapping_add(offset);
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
            unsafe {
                use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T1>(_line.cast());
            }
        }
    }

    /// Frees the memory, and drops no value.
    pub fn free(self, info: &ComponentInfo) {
        if self.bytes != 0 {
            // SAFETY: `data` was allocated with this layout.
            unsafe { dealloc(self.data, Self::layout(info, self.bytes)) }
        }
    }
}
