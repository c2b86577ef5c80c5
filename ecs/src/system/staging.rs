//! Commands and events that leave a vectorised loop as plain stores.
//!
//! A push to a queue is a call, and no loop with a call is vectorised. So in a kernel, a parameter
//! keeps its row's item in a [`StagedItem`], which the optimiser turns into registers. Every row then
//! stores that to the parameter's [`StagingBuffer`], and the buffer is emptied into the queue at the end of
//! the block, if any row had an item. Only a second item from one row needs a call.
//!
//! Invariants:
//! 1. Parameters take slots in one order, both when they are lent and when they are drained, so a
//!    slot only ever has items of one type.
//! 2. A pending item or a lane of a buffer with a nonzero ordinal holds the bytes of such an item.
//! 3. A buffer's `drained`, and its lanes before the current row, are initialised.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::cell::Cell;
use core::mem::MaybeUninit;

use crate::collections::BLOCK;
use crate::meta::SLOTS;

/// The size of the largest item that is staged.
const WORDS: usize = 8;
/// The commands of the `n`th row of a block are numbered from `n << ROW_SHIFT`.
pub const ROW_SHIFT: u32 = 32;

type Word = MaybeUninit<u32>;

/// A parameter's queue.
pub trait ItemQueue {
    type Item;

    /// `number` orders the item among the system's commands.
    fn accept(&mut self, number: u64, item: Self::Item);
}

impl<E> ItemQueue for Vec<E> {
    type Item = E;

    #[inline]
    fn accept(&mut self, _: u64, event: E) {
        self.push(event);
    }
}

/// An item that needs no drop can be forgotten when its block panics.
const fn is_staged<T>() -> bool {
    size_of::<T>() <= size_of::<[Word; WORDS]>() && !core::mem::needs_drop::<T>()
}

/// One parameter's item from the current row.
#[derive(Clone, Copy)]
pub struct StagedItem {
    /// Which of the row's calls made it, from 1, or zero if there is no item.
    ordinal: u32,
    words: [Word; WORDS],
}

impl StagedItem {
    #[inline(always)]
    pub fn none() -> Self {
        Self { ordinal: 0, words: [Word::uninit(); WORDS] }
    }

    /// Stores it as a lane of a buffer, and returns zero if there was no item.
    #[inline(always)]
    pub fn store(&self, buffer: &mut StagingBuffer, lane: usize) -> u32 {
        // Spelled out, so that the words which are never written are dropped before vectorising.
        macro_rules! store {
            ($($word:literal)*) => {$(buffer.words[$word][lane % BLOCK] = self.words[$word];)*};
        }
        store!(0 1 2 3 4 5 6 7);
        buffer.ordinals[lane % BLOCK] = Word::new(self.ordinal);
        self.ordinal
    }

    /// # Safety
    ///
    /// It holds an item of this sink.
    #[inline(always)]
    unsafe fn push_to<Q: ItemQueue>(self, sink: &mut Q, first: u64, lane: usize) {
        // SAFETY: the caller's promise.
        let item = unsafe { self.words.as_ptr().cast::<Q::Item>().read_unaligned() };
        sink.accept(first + ((lane as u64) << ROW_SHIFT) + u64::from(self.ordinal), item);
    }
}

/// One parameter's items from the rows of a block. Any bytes are a valid one. It is aligned
/// for vector stores.
#[repr(C, align(32))]
pub struct StagingBuffer {
    ordinals: [Word; BLOCK],
    words: [[Word; BLOCK]; WORDS],
    /// The lanes before this one are in the queue already.
    drained: MaybeUninit<usize>,
}

impl StagingBuffer {
    #[inline(always)]
    pub fn all(scratch: &mut MaybeUninit<[Self; SLOTS]>) -> &mut [Self; SLOTS] {
        // SAFETY: every field is a `MaybeUninit`.
        unsafe { scratch.assume_init_mut() }
    }

    #[inline(always)]
    pub fn reset(&mut self) {
        self.drained = MaybeUninit::new(0);
    }

    /// Pushes the items of the lanes before `end`, and then the one that `end` has so far.
    ///
    /// # Safety
    ///
    /// Both hold items of this sink, and `end` is the current row or the block's length.
    #[inline(never)]
    unsafe fn drain<Q: ItemQueue>(
        &mut self,
        sink: &mut Q,
        first: u64,
        end: usize,
        last: StagedItem,
    ) {
        // SAFETY: the caller's promise, and invariants 2 and 3.
        unsafe {
            for lane in self.drained.assume_init()..end.min(BLOCK) {
                let ordinal = self.ordinals[lane].assume_init();
                if ordinal != 0 {
                    let words = core::array::from_fn(|word| self.words[word][lane]);
                    StagedItem { ordinal, words }.push_to(sink, first, lane);
                }
            }
            if last.ordinal != 0 {
                last.push_to(sink, first, end);
            }
        }
        self.drained = MaybeUninit::new(end);
    }
}

/// The slots that a row's parameters can take.
#[derive(Clone, Copy)]
pub struct StagingSlots<'a>(Option<Available<'a>>);

#[derive(Clone, Copy)]
struct Available<'a> {
    pending: *mut [StagedItem; SLOTS],
    buffers: *mut [StagingBuffer; SLOTS],
    taken: &'a Cell<usize>,
    count: usize,
    first: u64,
    lane: usize,
}

impl<'a> StagingSlots<'a> {
    pub const NONE: Self = Self(None);

    /// The first `count` slots, for one lane of a block whose commands are numbered from `first`.
    ///
    /// # Safety
    ///
    /// `taken` is zero, nothing is pending, and the buffers keep the invariants.
    #[inline(always)]
    pub unsafe fn new(
        pending: &'a mut [StagedItem; SLOTS],
        buffers: &'a mut [StagingBuffer; SLOTS],
        taken: &'a Cell<usize>,
        count: usize,
        (first, lane): (u64, usize),
    ) -> Self {
        Self(Some(Available { pending, buffers, taken, count, first, lane }))
    }

    /// Lends a sink, with the next slot if its items can be staged.
    ///
    /// # Safety
    ///
    /// The parameter's `drain` calls [`Staged::drain_into`] with this sink (invariant 1).
    #[inline(always)]
    pub unsafe fn outlet<Q: ItemQueue>(self, sink: &'a mut Q) -> Outlet<'a, Q> {
        let mut slot = None;
        if const { is_staged::<Q::Item>() }
            && let Some(Available { pending, buffers, taken, count, first, lane }) = self.0
            && taken.get() < count
        {
            let at = taken.replace(taken.get() + 1);
            // SAFETY: both arrays are borrowed for `'a`, and each slot is given out once.
            let (pending, buffer) = unsafe { (&mut (*pending)[at], &mut (*buffers)[at]) };
            slot = Some(StagingSlot { pending, buffer, first, lane });
        }
        Outlet { sink, slot }
    }
}

struct StagingSlot<'a> {
    pending: &'a mut StagedItem,
    buffer: &'a mut StagingBuffer,
    first: u64,
    lane: usize,
}

/// The lent end of a parameter's queue.
pub struct Outlet<'a, Q> {
    sink: &'a mut Q,
    slot: Option<StagingSlot<'a>>,
}

impl<Q: ItemQueue> Outlet<'_, Q> {
    pub fn sink(&self) -> &Q {
        self.sink
    }

    /// Sends the item of a row's `ordinal`th call, counting from 1. `row` is the number that
    /// the row's commands start from.
    #[inline(always)]
    pub fn send(&mut self, row: u64, ordinal: u64, item: Q::Item) {
        let Some(slot) = self.slot.as_mut().filter(|_| const { is_staged::<Q::Item>() }) else {
            return self.sink.accept(row + ordinal, item);
        };
        if slot.pending.ordinal != 0 {
            // SAFETY: invariant 1, and the lane is the current row.
            unsafe { slot.buffer.drain(self.sink, slot.first, slot.lane, *slot.pending) };
        }
        slot.pending.ordinal = ordinal as u32;
        // SAFETY: a staged item fits in the words.
        unsafe { slot.pending.words.as_mut_ptr().cast::<Q::Item>().write_unaligned(item) };
    }
}

/// The buffers of a block that has ended, which the parameters take in turn.
pub struct Staged<'a> {
    buffers: core::slice::IterMut<'a, StagingBuffer>,
    first: u64,
    rows: usize,
}

impl<'a> Staged<'a> {
    /// # Safety
    ///
    /// Each of the block's rows has stored its lane of each buffer.
    #[inline(always)]
    pub unsafe fn new(buffers: &'a mut [StagingBuffer], first: u64, rows: usize) -> Self {
        Self { buffers: buffers.iter_mut(), first, rows }
    }

    /// # Safety
    ///
    /// The parameter's `lend` calls [`StagingSlots::outlet`] with this sink (invariant 1).
    #[inline(always)]
    pub(super) unsafe fn drain_into<Q: ItemQueue>(&mut self, sink: &mut Q) {
        if const { is_staged::<Q::Item>() }
            && let Some(buffer) = self.buffers.next()
        {
            // SAFETY: the caller's promise, and that of `new`.
            unsafe { buffer.drain(sink, self.first, self.rows, StagedItem::none()) };
        }
    }
}
