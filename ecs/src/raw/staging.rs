//! Commands and events that leave a vectorised loop as plain stores.
//!
//! A push to a queue is a call, and no loop with a call is vectorised. So in a kernel, a parameter
//! keeps its row's item in a [`StagedItem`], which the optimiser turns into registers. Every row then
//! stores that to the parameter's [`StagingBuffer`], and the buffer is emptied into the queue at the end of
//! the block, if any row had an item. Only a second item from one row needs a call.
//!
//! Invariants:
//! 1. Each parameter that sends takes one slot, in the same order when the parameters are fetched
//!    and when they are drained. So a slot only ever has items of one parameter's queue.
//! 2. A pending item or a lane of a buffer with a nonzero ordinal holds the bytes of such an item.
//! 3. A buffer's `drained`, and its lanes before the current row, are initialised.

use core::cell::Cell;
use core::marker::PhantomData;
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

    /// Stores the item as a lane of a buffer, and returns zero if there was no item.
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
    /// If there is an item, it is a staged `T`, which is taken only once.
    #[inline(always)]
    unsafe fn or_default<T: Default>(self) -> T {
        if self.ordinal == 0 {
            return T::default();
        }
        // SAFETY: a nonzero ordinal marks an item (2), which is a `T`.
        unsafe { self.words.as_ptr().cast::<T>().read_unaligned() }
    }

    /// # Safety
    ///
    /// The words hold an item of this queue.
    #[inline(always)]
    unsafe fn push_to<Q: ItemQueue>(self, queue: &mut Q, first: u64, lane: usize) {
        // SAFETY: the words hold an item of this type, which needs no drop and is pushed only once.
        let item = unsafe { self.words.as_ptr().cast::<Q::Item>().read_unaligned() };
        queue.accept(first + ((lane as u64) << ROW_SHIFT) + u64::from(self.ordinal), item);
    }
}

/// One parameter's items from the rows of a block. Any bytes are a valid buffer. It is aligned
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

    /// # Safety
    ///
    /// The lane has been stored.
    #[inline(always)]
    unsafe fn load(&self, lane: usize) -> StagedItem {
        macro_rules! load {
            ($($word:literal)*) => {[$(self.words[$word][lane]),*]};
        }
        // SAFETY: storing a lane initialises its ordinal.
        let ordinal = unsafe { self.ordinals[lane].assume_init() };
        StagedItem { ordinal, words: load!(0 1 2 3 4 5 6 7) }
    }

    /// Pushes the items of the lanes before `end`, and then the one that `end` has so far.
    ///
    /// # Safety
    ///
    /// The buffer and `last` hold items of this queue, and `end` is the current row or the block's length.
    #[inline(never)]
    unsafe fn drain<Q: ItemQueue>(
        &mut self,
        queue: &mut Q,
        first: u64,
        end: usize,
        last: StagedItem,
    ) {
        // SAFETY: `drained` and the lanes before `end` are initialised (3), and a nonzero ordinal marks an
        // item (2), which is of this queue.
        unsafe {
            for lane in self.drained.assume_init()..end.min(BLOCK) {
                let item = self.load(lane);
                if item.ordinal != 0 {
                    item.push_to(queue, first, lane);
                }
            }
            if last.ordinal != 0 {
                last.push_to(queue, first, end);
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
    pub(super) unsafe fn new(
        pending: &'a mut [StagedItem; SLOTS],
        buffers: &'a mut [StagingBuffer; SLOTS],
        taken: &'a Cell<usize>,
        count: usize,
        (first, lane): (u64, usize),
    ) -> Self {
        Self(Some(Available { pending, buffers, taken, count, first, lane }))
    }

    /// The next slot, unless all are taken.
    #[inline(always)]
    pub fn take(self) -> Option<StagingSlot<'a>> {
        let Available { pending, buffers, taken, count, first, lane } = self.0?;
        if taken.get() >= count {
            return None;
        }
        let at = taken.replace(taken.get() + 1);
        // SAFETY: `new` borrowed both arrays for `'a`, and `taken` gives each index out once.
        let (pending, buffer) = unsafe { (&mut (*pending)[at], &mut (*buffers)[at]) };
        Some(StagingSlot { pending, buffer, first, lane })
    }
}

pub struct StagingSlot<'a> {
    pending: &'a mut StagedItem,
    buffer: &'a mut StagingBuffer,
    first: u64,
    lane: usize,
}

/// The end of a parameter's queue that its system sends to.
pub struct QueueWriter<'a, Q> {
    queue: &'a mut Q,
    slot: Option<StagingSlot<'a>>,
}

impl<'a, Q> QueueWriter<'a, Q> {
    /// # Safety
    ///
    /// The slot is drained only into a queue of type `Q` (invariant 1).
    #[inline(always)]
    pub(super) unsafe fn new(queue: &'a mut Q, slot: Option<StagingSlot<'a>>) -> Self {
        Self { queue, slot }
    }
}

impl<Q: ItemQueue> QueueWriter<'_, Q> {
    pub fn queue(&self) -> &Q {
        self.queue
    }

    /// Sends the item of a row's `ordinal`th call, counting from 1. `row` is the number that
    /// the row's commands start from.
    #[inline(always)]
    pub fn send(&mut self, row: u64, ordinal: u64, item: Q::Item) {
        let Some(slot) = self.slot.as_mut().filter(|_| const { is_staged::<Q::Item>() }) else {
            return self.queue.accept(row + ordinal, item);
        };
        if slot.pending.ordinal != 0 {
            // SAFETY: the slot has only items of this queue (1), and its lane is the current row.
            unsafe { slot.buffer.drain(self.queue, slot.first, slot.lane, *slot.pending) };
        }
        slot.pending.ordinal = ordinal as u32;
        // SAFETY: a staged item fits in the words.
        unsafe { slot.pending.words.as_mut_ptr().cast::<Q::Item>().write_unaligned(item) };
    }
}

impl<Q: ItemQueue<Item: Default>> QueueWriter<'_, Q> {
    /// Changes the row's one item, which starts as the default. If the item can't be staged, this
    /// changes the one that `in_queue` finds instead.
    #[inline(always)]
    pub fn update(
        &mut self,
        in_queue: impl FnOnce(&mut Q) -> &mut Q::Item,
        change: impl FnOnce(&mut Q::Item),
    ) {
        let Some(slot) = self.slot.as_mut().filter(|_| const { is_staged::<Q::Item>() }) else {
            return change(in_queue(self.queue));
        };
        // SAFETY: the slot has only items of this queue (1).
        let mut item = unsafe { core::mem::replace(slot.pending, StagedItem::none()).or_default() };
        change(&mut item);
        slot.pending.ordinal = 1;
        // SAFETY: a staged item fits in the words.
        unsafe { slot.pending.words.as_mut_ptr().cast::<Q::Item>().write_unaligned(item) };
    }
}

/// The buffers of a block that has ended, which the parameters take in turn.
pub struct Staged<'a> {
    buffers: core::slice::IterMut<'a, StagingBuffer>,
    first: u64,
    block: u64,
    rows: usize,
}

impl<'a> Staged<'a> {
    /// # Safety
    ///
    /// Each of the block's rows has stored its lane of each buffer.
    #[inline(always)]
    pub(super) unsafe fn new(
        buffers: &'a mut [StagingBuffer],
        first: u64,
        block: u64,
        rows: usize,
    ) -> Self {
        Self { buffers: buffers.iter_mut(), first, block, rows }
    }

    /// The items in the next parameter's slot, unless all slots are taken.
    ///
    /// # Safety
    ///
    /// Every [`QueueWriter`] for that slot had a queue of type `Q` (invariant 1).
    #[inline(always)]
    pub(super) unsafe fn take<Q>(&mut self) -> Option<StagedItems<'a, Q>> {
        let Self { first, block, rows, .. } = *self;
        Some(StagedItems { buffer: self.buffers.next()?, first, block, rows, queue: PhantomData })
    }
}

/// What one parameter staged in a block, for its queue of type `Q`.
pub struct StagedItems<'a, Q> {
    buffer: &'a mut StagingBuffer,
    first: u64,
    block: u64,
    rows: usize,
    queue: PhantomData<fn(Q) -> Q>,
}

impl<Q: ItemQueue> StagedItems<'_, Q> {
    #[inline(always)]
    pub fn drain_into(self, queue: &mut Q) {
        if const { is_staged::<Q::Item>() } {
            // SAFETY: `Staged::take` was promised that the buffer has items of `Q`, and
            // `Staged::new` that each of the block's rows has stored its lane.
            unsafe { self.buffer.drain(queue, self.first, self.rows, StagedItem::none()) };
        }
    }
}

impl<Q: ItemQueue<Item: Default>> StagedItems<'_, Q> {
    /// The block, as in a `CallSite`, and all of its items combined into one. Each step combines the
    /// upper half of the lanes into the lower, which vectorises. It gives `None` unless the items are staged.
    #[inline(always)]
    pub fn reduce(self, combine: impl Fn(&mut Q::Item, Q::Item)) -> Option<(u64, Q::Item)> {
        if const { !is_staged::<Q::Item>() } {
            return None;
        }
        self.buffer.ordinals[self.rows..].fill(Word::new(0));
        // SAFETY: `drained` is initialised (3).
        let drained = unsafe { self.buffer.drained.assume_init() };
        assert!(drained == 0, "no item is in the queue already");
        let mut values: [Q::Item; BLOCK / 2] = core::array::from_fn(|_| Default::default());
        for (lane, value) in values.iter_mut().enumerate() {
            // SAFETY: every lane has an ordinal by now. The items are of `Q`, as `Staged::take` was
            // promised, and each is read once.
            let [low, high] = unsafe {
                [
                    self.buffer.load(lane).or_default(),
                    self.buffer.load(lane + BLOCK / 2).or_default(),
                ]
            };
            *value = low;
            combine(value, high);
        }
        macro_rules! halve {
            ($($half:literal)*) => {$(
                for lane in 0..$half {
                    let high = core::mem::take(&mut values[lane + $half]);
                    combine(&mut values[lane], high);
                }
            )*};
        }
        halve!(16 8 4 2 1);
        Some((self.block, core::mem::take(&mut values[0])))
    }
}
