//! Iterators over a query's entities, in the same order as `for_each`.
//!
//! LLVM never vectorises a loop whose `next` may move on to another table. So an iterator also has
//! the form of two nested loops: over runs of neighbouring rows, and within one run. `#[system]`
//! writes a `for` loop over a query in that form, and `fold` takes it too.

use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::filter::QueryFilter;
use super::kernel::{for_each_kernel, gains_from_tuning};
use super::layout::HiddenZero;
use super::matcher::{Block, MatchedTables, Matcher};
use super::storage::Storage;
use super::term::{ColumnPart, PartVisitor, QueryData, Row, Viewable};
use super::world::Core;
use crate::collections::{BLOCK, lanes_between};
use crate::entity::Location;

/// The matcher of a query's terms and filters together.
pub(super) type Both<Q, F> = (<Q as QueryData>::Matcher, <F as QueryFilter>::Matcher);

/// Yields each matching row once.
pub(super) struct Rows<'w, Q: QueryData, F: QueryFilter> {
    tables: MatchedTables<'w, Both<Q, F>>,
    table: usize,
    cursor: Q::Cursor,
    /// The current table's entities, or the members of the set that drives the query.
    candidates: &'w [u32],
    next: usize,
    /// Whether the world's settings choose the tuned kernel.
    tuned: bool,
    /// Whether the tables stay as they are until each run of these rows has been dropped. A run
    /// then marks its tracked components all at once.
    defers_marks: bool,
}

// SAFETY: a cursor only points at components, which are `Send + Sync`.
unsafe impl<Q: QueryData, F: QueryFilter> Send for Rows<'_, Q, F> {}
// SAFETY: a cursor only points at components, which are `Sync`, and `&Rows` gives at most shared access.
unsafe impl<Q: QueryData, F: QueryFilter> Sync for Rows<'_, Q, F> {}

impl<'w, Q: QueryData, F: QueryFilter> Rows<'w, Q, F> {
    #[inline(always)]
    pub fn new(core: &'w Core, matcher: Both<Q, F>, defers_marks: bool) -> Self {
        let storage = &core.storage;
        Self {
            tables: MatchedTables::new(storage, matcher),
            table: 0,
            cursor: Q::cursor(matcher.0, storage, 0),
            candidates: matcher.driver(storage).unwrap_or_default(),
            next: 0,
            tuned: core.tuned(),
            defers_marks,
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<(Q::Cursor, Row<'w>)> {
        let (storage, matcher) = (self.tables.storage, self.tables.matcher);
        loop {
            let Some(&index) = self.candidates.get(self.next) else {
                if const { Both::<Q, F>::DRIVEN } {
                    return None;
                }
                (self.table, self.candidates) = self.tables.next()?;
                (self.cursor, self.next) = (Q::cursor(matcher.0, storage, self.table), 0);
                continue;
            };
            let mut at = Location { index, table: self.table, row: self.next };
            self.next += 1;
            if const { Both::<Q, F>::DRIVEN } {
                at = storage.slots.location(index);
                self.cursor = Q::cursor(matcher.0, storage, at.table);
            }
            if const { !Both::<Q, F>::BY_ROW } || matcher.matches(storage, at) {
                return Some((self.cursor, Row::at(storage, at)));
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let mut left = self.candidates.len() - self.next;
        if !Both::<Q, F>::DRIVEN {
            left += self.tables.map(|(_, entities)| entities.len()).sum::<usize>();
        }
        (if Both::<Q, F>::BY_ROW { 0 } else { left }, Some(left))
    }
}

/// The iterator of [`Query::iter`](super::Query::iter).
#[must_use = "iterators are lazy"]
pub struct Iter<'w, 'q, Q: Viewable, F: QueryFilter = ()>(
    pub(super) Rows<'w, Q, F>,
    pub(super) PhantomData<&'q ()>,
);

/// The iterator of [`Query::iter_mut`](super::Query::iter_mut).
#[must_use = "iterators are lazy"]
pub struct IterMut<'q, Q: QueryData, F: QueryFilter = ()>(pub(super) Rows<'q, Q, F>);

/// An iterator that makes its items of matching rows.
pub trait RowFetch<Q: QueryData>: Iterator {
    const MUTABLY: bool;

    /// # Safety
    ///
    /// The cursor and the row come from the iterator's [`Rows`], which gives each row once.
    unsafe fn fetch(cursor: Q::Cursor, row: Row<'_>) -> Self::Item;
}

macro_rules! iterators {
    ($($name:ident<$w:lifetime $(, $q:lifetime)?>: $bound:ident, $item:ty, $fetch:ident, $mutably:literal;)*) => {$(
        impl<$w, $($q,)? Q: $bound, F: QueryFilter> RowFetch<Q> for $name<$w, $($q,)? Q, F> {
            const MUTABLY: bool = $mutably;

            #[inline(always)]
            unsafe fn fetch(cursor: Q::Cursor, row: Row<'_>) -> Self::Item {
                // SAFETY: `Rows` gives only matching rows, each once and with its table's cursor. The
                // iterator borrows its query for the item's lifetimes, mutably if the item can write.
                unsafe { Q::$fetch(cursor, row) }
            }
        }

        impl<$w, $($q,)? Q: $bound, F: QueryFilter> Iterator for $name<$w, $($q,)? Q, F> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                let (cursor, row) = self.0.next()?;
                // SAFETY: the cursor and the row come from this iterator's `Rows`.
                Some(unsafe { Self::fetch(cursor, row) })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            #[inline]
            fn fold<A, G: FnMut(A, Self::Item) -> A>(self, init: A, f: G) -> A {
                Loop(self).runs().fold(init, f)
            }
        }

        impl<$w, $($q,)? Q: $bound, F: QueryFilter> Loop<$name<$w, $($q,)? Q, F>> {
            /// The rows that the iterator had left.
            #[inline(always)]
            pub fn runs(self) -> Runs<$w, Q, F, $name<$w, $($q,)? Q, F>> {
                Runs::new(self.0.0)
            }
        }
    )*};
}

iterators! {
    Iter<'w, 'q>: Viewable, Q::View<'w, 'q>, view, false;
    IterMut<'q>: QueryData, Q::Item<'q>, item, true;
}

impl<Q: Viewable, F: QueryFilter> FusedIterator for Iter<'_, '_, Q, F> {}
impl<Q: QueryData, F: QueryFilter> FusedIterator for IterMut<'_, Q, F> {}

impl<Q: Viewable, F: QueryFilter> Clone for Iter<'_, '_, Q, F> {
    fn clone(&self) -> Self {
        Self(Rows { ..self.0 }, PhantomData)
    }
}

opaque_debug!(Iter<'_, '_, Q: Viewable, F: QueryFilter>);

opaque_debug!(IterMut<'_, Q: QueryData, F: QueryFilter>);

/// The iterator of a `for` loop. This module's iterators have an inherent `runs`, which hides that of [`SingleRun`].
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

/// The rows that the iterator `I` had left, in runs.
pub struct Runs<'w, Q: QueryData, F: QueryFilter, I> {
    rows: Rows<'w, Q, F>,
    block: Block<'w>,
    /// The matching rows of `block` which are in no run yet.
    pending: u64,
    zero: HiddenZero,
    iterator: PhantomData<I>,
}

// SAFETY: the value borrows what the iterator `I` did, and `I` is `Send`.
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
                Q::visit_written(&mut rows.cursor, &mut Separate);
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
        // Made anew, so that the optimiser can keep the fields in registers and knows their values.
        // The marks can wait, since each run is dropped here.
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

// SAFETY: the value borrows what the iterator `I` did, and `I` is `Send`.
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
            Some(I::fetch(cursor, Row { lane, index, ..self.row }))
        }
    }
}

/// How far a run has got. Dropping it marks the tracked components of the rows that were fetched.
///
/// It has no lifetime, or a loop's body could not use the query again on its way to a `break`.
struct RunCursor<Q: QueryData> {
    cursor: Q::Cursor,
    storage: *const Storage,
    /// The entities of the lanes from `first` on.
    entities: *const [u32],
    first: usize,
    lane: usize,
    marks: bool,
}

impl<Q: QueryData> Drop for RunCursor<Q> {
    #[inline(always)]
    fn drop(&mut self) {
        if const { Q::MARKS } && self.marks {
            // SAFETY: `marks` needs `Rows::defers_marks`. So this run is of a system's parameter, and can't
            // leave a call during which no row moves; or `fold` drops it while the query is borrowed.
            let (storage, entities) = unsafe { (&*self.storage, &*self.entities) };
            Q::mark_written(
                self.cursor,
                storage,
                entities,
                lanes_between(0, self.lane - self.first),
            );
        }
    }
}

/// Hides that the parts of a column are in one allocation. LLVM then tests them for overlap at run
/// time, where otherwise it would give up on their different strides.
struct Separate;

impl PartVisitor for Separate {
    #[inline(always)]
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart) {
        if part.mixed {
            *base = core::hint::black_box(*base);
        }
    }
}
