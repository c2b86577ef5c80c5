//! Untyped memory: a column, the functions that know its values' type, and advice about pages.
//!
//! Invariants:
//! 1. The functions of a [`ComponentInfo`], and the [`Tracker`] that it makes, are for the one
//!    component that its `type_id` names.
//! 2. A [`Column`] owns `bytes` bytes at `data`, allocated with its component's alignment.

use alloc::alloc::{alloc, dealloc, handle_alloc_error};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ops::{Deref, Range};
use core::ptr;

use super::component::{Component, Presence};
use super::layout::{ColumnLayout, Whole};
use super::link_values::LinkValues;
use crate::collections::{BLOCK, Channel, Dirty};
use crate::entity::Entity;
use crate::meta::{ComponentMeta, Home};
use crate::progress::{Journal, Removal};

pub type MoveRow = unsafe fn(*mut u8, usize, usize, *mut u8, usize);
pub type RetireRow = unsafe fn(*mut u8, usize, usize);

/// A component's description and row operations, for the code that moves a whole entity.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct ComponentInfo {
    meta: ComponentMeta,
    type_id: TypeId,
    align: usize,
    pub(super) tracker: Option<fn() -> Box<Tracker>>,
    pub(super) link_values: Option<fn() -> Box<LinkValues>>,
    pub(super) move_row: MoveRow,
    pub(super) retire_row: RetireRow,
    pub(super) drop_rows: Option<unsafe fn(*mut u8, usize, usize)>,
}

impl ComponentInfo {
    pub const fn of<C: Component>() -> Self {
        Self {
            meta: ComponentMeta {
                name: C::NAME,
                type_name: C::TYPE_NAME,
                fields: C::FIELDS,
                role: C::ROLE,
                transient: C::TRANSIENT,
                home: C::Home::KEY,
                sparse: C::Presence::SPARSE,
                toggle: C::Presence::TOGGLE,
                tracked: C::TRACKED,
                split: C::Layout::SPLIT,
                row_bytes: C::Layout::ROW_BYTES,
            },
            type_id: TypeId::of::<C>(),
            align: align_of::<C>(),
            tracker: if C::TRACKED { Some(Tracker::new::<C>) } else { None },
            link_values: C::LINK_VALUES,
            move_row: C::Layout::move_row,
            retire_row: C::Layout::retire_row,
            drop_rows: if mem::needs_drop::<C>() { Some(drop_rows::<C>) } else { None },
        }
    }

    /// As `Deref`, for a `const fn`.
    pub(crate) const fn meta(&self) -> &ComponentMeta {
        &self.meta
    }

    /// The check behind every conversion from an index to a typed store or column.
    #[inline]
    pub(super) fn assert_is<C: Component>(&self) {
        assert!(self.type_id == TypeId::of::<C>(), "it is the index of this component");
    }

    pub(super) fn has_type_of(&self, other: &Self) -> bool {
        self.type_id == other.type_id
    }
}

impl Deref for ComponentInfo {
    type Target = ComponentMeta;

    #[inline(always)]
    fn deref(&self) -> &ComponentMeta {
        &self.meta
    }
}

/// What the store of a tracked component keeps besides its columns.
pub struct Tracker {
    pub(super) dirty: Dirty,
    /// The plan lets a watcher run only by itself among the systems that use the component.
    pub(super) journal: UnsafeCell<Journal>,
    take_row: unsafe fn(&mut Journal, Entity, *mut u8, usize),
}

impl Tracker {
    fn new<C: Component>() -> Box<Self> {
        let journal = Journal::new(Box::new(Channel::<Removal<C>>::default())).into();
        let take_row = |journal: &mut Journal, entity: Entity, column, row| {
            let added = journal.note_removed(entity.index());
            // SAFETY: only `Tracker::take_row` calls this, with the journal that was just made for
            // `C` and with a row whose value is given up.
            unsafe {
                let value = C::Layout::read(C::Layout::row(column, row));
                removals_of_mut::<C>(journal).push(Removal { entity, added, value });
            }
        };
        Box::new(Self { dirty: Dirty::default(), journal, take_row })
    }

    /// The tracker of a relation. It has no rows, and its journal only queues the cut links.
    pub(super) fn of_links(journal: Journal) -> Box<Self> {
        Box::new(Self {
            dirty: Dirty::default(),
            journal: journal.into(),
            take_row: |_, _, _, _| {},
        })
    }

    /// Moves the value of an entity that is being despawned to the journal. It runs no user code.
    ///
    /// # Safety
    ///
    /// The column is of this tracker's component. The row holds a value that nothing will use again.
    pub(super) unsafe fn take_row(&mut self, entity: Entity, column: *mut u8, row: usize) {
        // SAFETY: the function, the journal and the column are all for one component (1).
        unsafe { (self.take_row)(self.journal.get_mut(), entity, column, row) }
    }
}

/// # Safety
///
/// The journal is that of the tracker of `C`.
#[inline]
pub(super) unsafe fn removals_of<C: Component>(journal: &Journal) -> &Channel<Removal<C>> {
    assert!(C::TRACKED, "a relation's journal has a queue of another type");
    // SAFETY: `Tracker::new` gave the journal a queue of this type (1), which is never replaced.
    unsafe { &*ptr::from_ref(journal.removals()).cast() }
}

/// # Safety
///
/// The journal is that of the tracker of `C`.
#[inline]
pub(super) unsafe fn removals_of_mut<C: Component>(
    journal: &mut Journal,
) -> &mut Channel<Removal<C>> {
    assert!(C::TRACKED, "a relation's journal has a queue of another type");
    // SAFETY: `Tracker::new` gave the journal a queue of this type (1), which is never replaced.
    unsafe { &mut *ptr::from_mut(journal.removals_mut()).cast() }
}

/// # Safety
///
/// The `count` rows from `first` hold values of `C` that nothing will use again.
unsafe fn drop_rows<C>(column: *mut u8, first: usize, count: usize) {
    // SAFETY: a type with drop glue isn't `Copy`, so its column is an array of whole values.
    unsafe { ptr::slice_from_raw_parts_mut(Whole::at::<C>(column, first), count).drop_in_place() }
}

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

    fn layout(info: &ComponentInfo, bytes: usize) -> core::alloc::Layout {
        core::alloc::Layout::from_size_align(bytes, info.align.max(LINE))
            .expect("a column is too large")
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
        // SAFETY: the old allocation has `self.bytes` bytes (2). The new one is larger, and apart.
        unsafe { ptr::copy_nonoverlapping(self.data, data, self.bytes) };
        mem::replace(self, Self { data, bytes: new.size() }).free(info);
    }

    /// Keeps the first `rows`, and forgets the rest.
    pub fn shrink(&mut self, info: &ComponentInfo, rows: usize) {
        let rows = if info.split { rows.next_multiple_of(BLOCK) } else { rows };
        if rows * info.row_bytes >= self.bytes {
            return;
        }
        let mut smaller = Self::empty(info);
        smaller.grow(info, rows);
        // SAFETY: the new allocation has `smaller.bytes` bytes (2). The old one is larger, and
        // apart.
        unsafe { ptr::copy_nonoverlapping(self.data, smaller.data, smaller.bytes) };
        mem::replace(self, smaller).free(info);
    }

    /// Asks the processor to load a range of the column's bytes, as far as they exist.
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
            // SAFETY: the column owns `data`, which `grow` allocated with this size and alignment
            // (2).
            unsafe { dealloc(self.data, Self::layout(info, self.bytes)) }
        }
    }
}

const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy)]
enum Advice {
    HugePages,
    MapNow,
}

/// Asks for the whole huge pages within an allocation to be backed as such. A system that uses
/// few fields of a wide component would otherwise miss the TLB at every block.
fn ask_for_huge_pages(data: *mut u8, bytes: usize) {
    advise(data, whole_pages(data.addr()..data.addr() + bytes, HUGE_PAGE), Advice::HugePages);
}

/// For an allocation that is about to be filled: maps the small pages at its ends with a call
/// for each end, rather than a fault for each page.
pub(super) fn map_ends(data: *mut u8, bytes: usize) {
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

/// An empty vector that is about to be filled, with its pages mapped. Filling a large one would
/// otherwise spend most of its time on page faults.
pub fn bulk_vec<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(capacity);
    let (data, bytes) = (items.as_mut_ptr().cast(), capacity * size_of::<T>());
    ask_for_huge_pages(data, bytes);
    map_ends(data, bytes);
    items
}

fn whole_pages(addresses: Range<usize>, page: usize) -> Range<usize> {
    addresses.start.saturating_add(page - 1) / page * page..addresses.end / page * page
}

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn advise(data: *mut u8, addresses: Range<usize>, advice: Advice) {
    let advice = match advice {
        Advice::HugePages => libc::MADV_HUGEPAGE,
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

/// The spare capacity of a buffer, which [`write_spare`] lends. `'a` is invariant, so that the
/// closure can hand back only the value that it was lent.
pub struct SpareBytes<'a> {
    room: &'a mut [MaybeUninit<u8>],
    written: usize,
    overflowed: bool,
    invariant: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl SpareBytes<'_> {
    /// Appends bytes, and says whether they fitted.
    #[inline(always)]
    pub fn try_append(&mut self, bytes: &[u8]) -> bool {
        let Some((head, rest)) = mem::take(&mut self.room).split_at_mut_checked(bytes.len()) else {
            self.overflowed = true;
            return false;
        };
        head.write_copy_of_slice(bytes);
        self.room = rest;
        self.written += bytes.len();
        true
    }
}

/// Lets `write` append to a buffer without growing it. If anything doesn't fit, nothing is kept.
#[inline(always)]
pub fn write_spare<R>(
    bytes: &mut Vec<u8>,
    write: impl for<'a> FnOnce(SpareBytes<'a>) -> (SpareBytes<'a>, R),
) -> Option<R> {
    let (start, room) = (bytes.len(), bytes.spare_capacity_mut());
    let spare = SpareBytes { room, written: 0, overflowed: false, invariant: PhantomData };
    let (SpareBytes { written, overflowed, .. }, result) = write(spare);
    if overflowed {
        return None;
    }
    // SAFETY: `try_append` initialised `written` bytes from the start of the spare capacity.
    unsafe { bytes.set_len(start + written) };
    Some(result)
}

/// Counts the rows that a loop writes in a register, and adds them to a total even if it panics.
pub(super) struct RowCount<'a>(pub(super) usize, pub(super) &'a mut usize);

impl Drop for RowCount<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.1 += self.0;
    }
}
