//! An iterator's rows as two nested loops: over runs of neighbouring rows, and within one run.
//!
//! LLVM never vectorises a loop whose `next` may move on to another table. So `#[system]` writes a
//! `for` loop over a query in this form, and our iterators' `fold` takes it too.

use core::marker::PhantomData;

use super::filter::QueryFilter;
use super::iter::{Both, Iter, IterMut, Rows};
use super::kernel::{for_each_kernel, gains_from_tuning};
use super::layout::HiddenZero;
use super::matcher::{Block, Matcher};
use super::storage::Storage;
use super::term::{ColumnPart, Columns, QueryData, Row, Viewable};
use crate::collections::{BLOCK, lanes_between};

/// The iterator of a `for` loop. Ours have an inherent `runs`, which hides that of [`SingleRun`].
pub struct Loop<I>(pub I);

/// Makes any other iterator a loop of one run.
pub trait SingleRun<I> {
    /// The iterator, once.
    fn runs(self) -> core::option::IntoIter<I>;
}

impl<I> SingleRun<I> for Loop<I> {
    #[inline(always)]
    fn runs(self) -> core::option::IntoIter<I> {
        Some(self.0).into_iter()
    }
}

impl<'w, 'q, Q: Viewable, F: QueryFilter> Loop<Iter<'w, 'q, Q, F>> {
    /// The rows that the iterator had left.
    #[inline(always)]
    pub fn runs(self) -> Runs<'w, Q, F, Iter<'w, 'q, Q, F>> {
        Runs::new(self.0.0)
    }
}

impl<'q, Q: QueryData, F: QueryFilter> Loop<IterMut<'q, Q, F>> {
    /// The rows that the iterator had left.
    #[inline(always)]
    pub fn runs(self) -> Runs<'q, Q, F, IterMut<'q, Q, F>> {
        Runs::new(self.0.0)
    }
}

/// How one of our iterators lends a row.
pub trait RowFetch<Q: QueryData>: Iterator {
    const MUTABLY: bool;

    /// # Safety
    ///
    /// The row matches, and is one that the iterator had yet to give.
    unsafe fn lend(cursor: Q::Cursor, row: Row<'_>) -> Self::Item;
}

impl<Q: Viewable, F: QueryFilter> RowFetch<Q> for Iter<'_, '_, Q, F> {
    const MUTABLY: bool = false;

    #[inline(always)]
    unsafe fn lend(cursor: Q::Cursor, row: Row<'_>) -> Self::Item {
        // SAFETY: the row matches, and the iterator borrowed the query for the item's lifetimes.
        unsafe { Q::view(cursor, row) }
    }
}

impl<Q: QueryData, F: QueryFilter> RowFetch<Q> for IterMut<'_, Q, F> {
    const MUTABLY: bool = true;

    #[inline(always)]
    unsafe fn lend(cursor: Q::Cursor, row: Row<'_>) -> Self::Item {
        // SAFETY: the row matches and comes only once, and the iterator had the query to itself.
        unsafe { Q::item(cursor, row) }
    }
}

/// The rows that the iterator `I` had left, in runs.
pub struct Runs<'w, Q: QueryData, F: QueryFilter, I> {
    rows: Rows<'w, Q, F>,
    block: Block<'w>,
    /// The matching rows of that block which are in no run yet.
    pending: u64,
    zero: HiddenZero,
    iterator: PhantomData<I>,
}

// SAFETY: it has the rights of the iterator, which is `Send`.
unsafe impl<Q: QueryData, F: QueryFilter, I: Send> Send for Runs<'_, Q, F, I> {}

impl<'w, Q: QueryData, F: QueryFilter, I: RowFetch<Q>> Runs<'w, Q, F, I> {
    #[inline(always)]
    fn new(rows: Rows<'w, Q, F>) -> Self {
        let may_mask_stores = const { cfg!(target_arch = "x86_64") && I::MUTABLY && Q::SPLIT };
        let zero = if may_mask_stores { HiddenZero::new() } else { HiddenZero::UNUSED };
        let block = Block { table: 0, number: 0, entities: &[] };
        Self { rows, block, pending: 0, zero, iterator: PhantomData }
    }

    /// Moves on to the next block, and returns its first lane that the iterator had left.
    #[inline(always)]
    fn next_block(&mut self) -> Option<usize> {
        let rows = &mut self.rows;
        if rows.next >= rows.candidates.len() {
            if const { Both::<Q, F>::DRIVEN } {
                return None;
            }
            (rows.table, rows.candidates) = rows.tables.next()?;
            rows.cursor = Q::cursor(rows.tables.matcher.0, rows.tables.storage, rows.table);
            rows.next = 0;
            if const { I::MUTABLY } {
                Q::written(&mut rows.cursor, &mut Separate);
            }
        }
        let (start, lane) = (rows.next / BLOCK * BLOCK, rows.next % BLOCK);
        rows.next = start + BLOCK;
        // SAFETY: `next` was within the candidates, and a table that is yielded isn't empty.
        self.block = unsafe { Block::at(rows.table, rows.candidates, start) };
        Some(lane)
    }

    #[inline]
    pub(super) fn fold<A>(self, init: A, f: impl FnMut(A, I::Item) -> A) -> A {
        // SAFETY: the settings choose the tuned build only on a processor that has it.
        unsafe {
            if const { gains_from_tuning::<Q>() } && self.rows.tuned {
                fold_runs::tuned(self, init, f)
            } else {
                fold_runs::portable(self, init, f)
            }
        }
    }
}

for_each_kernel! {
    unsafe fn fold_runs[Q: QueryData, F: QueryFilter, I: RowFetch<Q>, A](
        runs: Runs<'_, Q, F, I>,
        init: A,
        f: impl FnMut(A, I::Item) -> A,
    ) -> A,
    |_| {
        // Made anew, so that the optimiser can keep it in registers and knows what it holds.
        let rows = Rows { defers_marks: true, ..runs.rows };
        let (mut runs, mut total, mut f) = (Runs::<Q, F, I>::new(rows), init, f);
        for run in &mut runs {
            for item in run {
                total = f(total, item);
            }
        }
        total
    }
}

impl<'w, Q: QueryData, F: QueryFilter, I: RowFetch<Q>> Iterator for Runs<'w, Q, F, I> {
    type Item = Run<'w, Q, I>;

    #[inline(always)]
    fn next(&mut self) -> Option<Run<'w, Q, I>> {
        let (storage, matcher) = (self.rows.tables.storage, self.rows.tables.matcher);
        let dense = const { Both::<Q, F>::DRIVEN && Both::<Q, F>::TESTS == 1 };
        let (first, end);
        if const { Both::<Q, F>::DRIVEN } && !dense {
            // The members of a list are anywhere, so each is a run of its own.
            let (cursor, row) = self.rows.next()?;
            return Some(Run::new(cursor, row, &self.rows.candidates[self.rows.next - 1..][..1]));
        } else if const { Both::<Q, F>::BY_ROW } && !dense {
            while self.pending == 0 {
                let left = lanes_between(self.next_block()?, self.block.entities.len());
                self.pending = matcher.rows(storage, self.block) & left;
            }
            first = self.pending.trailing_zeros() as usize;
            end = first + (self.pending >> first).trailing_ones() as usize;
            self.pending &= lanes_between(end, BLOCK);
        } else {
            (first, end) = (self.next_block()?, self.block.entities.len());
        }
        let row = Row {
            storage,
            block: self.block.number,
            lane: first,
            index: 0,
            dense,
            generations: core::ptr::null(),
            zero: self.zero,
            marked: self.rows.defers_marks,
        };
        // SAFETY: the run is within its block, and the bound lets the optimiser count its rows.
        let entities = unsafe {
            core::hint::assert_unchecked(end <= BLOCK);
            self.block.entities.get_unchecked(first..end)
        };
        Some(Run::new(self.rows.cursor, row, entities))
    }
}

/// Neighbouring rows of one block, which all match.
pub struct Run<'w, Q: QueryData, I> {
    /// The first row, but for its index.
    row: Row<'w>,
    entities: &'w [u32],
    progress: RunCursor<Q>,
    iterator: PhantomData<I>,
}

// SAFETY: it has the rights of the iterator, which is `Send`.
unsafe impl<Q: QueryData, I: Send> Send for Run<'_, Q, I> {}

impl<'w, Q: QueryData, I: RowFetch<Q>> Run<'w, Q, I> {
    #[inline(always)]
    fn new(cursor: Q::Cursor, row: Row<'w>, entities: &'w [u32]) -> Self {
        let (first, marks) = (row.lane, I::MUTABLY && row.marked);
        let progress =
            RunCursor { cursor, storage: row.storage, entities, first, lane: first, marks };
        Self { row, entities, progress, iterator: PhantomData }
    }
}

impl<Q: QueryData, I: RowFetch<Q>> Iterator for Run<'_, Q, I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        let RunCursor { cursor, first, lane, .. } = self.progress;
        if lane >= first + self.entities.len() {
            return None;
        }
        self.progress.lane += 1;
        // SAFETY: the lane is in the run, so its row matches, and each lane comes once.
        unsafe {
            let index = *self.entities.get_unchecked(lane - first);
            Some(I::lend(cursor, Row { lane, index, ..self.row }))
        }
    }
}

/// How far a run has got. Dropping it marks the tracked components of the rows that were lent.
///
/// It has no lifetime, or a loop's body could not use the query again on its way to a `break`.
struct RunCursor<Q: QueryData> {
    cursor: Q::Cursor,
    storage: *const Storage,
    /// Those of the lanes from `first` on.
    entities: *const [u32],
    first: usize,
    lane: usize,
    marks: bool,
}

impl<Q: QueryData> Drop for RunCursor<Q> {
    #[inline(always)]
    fn drop(&mut self) {
        if const { Q::TOUCHES } && self.marks {
            // SAFETY: `marks` comes from `Rows::defers_marks`, so the tables are as they were.
            let (storage, entities) = unsafe { (&*self.storage, &*self.entities) };
            Q::touch(self.cursor, storage, entities, lanes_between(0, self.lane - self.first));
        }
    }
}

/// Hides that the parts of a column are in one allocation. LLVM then tests them for overlap at run
/// time, where otherwise it would give up on their different strides.
struct Separate;

impl Columns for Separate {
    #[inline(always)]
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart) {
        if part.mixed {
            *base = core::hint::black_box(*base);
        }
    }
}
