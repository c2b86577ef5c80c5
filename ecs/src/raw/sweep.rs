//! The outer loops, over a query's tables and their blocks, and how those are cut into pieces for
//! threads and for fused passes.
//!
//! Candidates are counted in blocks, through the query's tables in order or through the list that
//! drives the query. A piece always starts and ends with a block.

use core::ops::Range;
use core::ptr;

use super::kernel::{
    BlockKernel, BlockRows, Visit, for_each_kernel, gains_from_tuning, kind, visit_row,
};
use super::matcher::{Block, Matcher};
use super::storage::Storage;
use super::store::Table;
use super::term::{QueryData, Row};
use super::world::Core;
use crate::collections::{BLOCK, set_bits};
use crate::entity::Location;
use crate::threads::{
    AVAILABLE, Lock, Nanos, Shareable, Threading, WORTH_A_THREAD, thread_count, timed,
};

/// Some whole tables, or some rows of one. A list counts as table 0.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) first_table: usize,
    pub(super) last_table: usize,
    first_row: usize,
    end_row: usize,
}

impl Span {
    pub const ALL: Self =
        Self { first_table: 0, last_table: usize::MAX, first_row: 0, end_row: usize::MAX };

    /// For a piece of one table: that table, and the rows of the piece that lies `pieces` of this
    /// length further on. Those rows may not exist.
    pub fn ahead(&self, pieces: usize) -> Option<(usize, Range<usize>)> {
        let shift = (self.end_row - self.first_row).checked_mul(pieces)?;
        let end = self.end_row.checked_add(shift)?;
        Some((self.first_table, self.first_row + shift..end))
    }

    /// Which of a table's `len` rows are in the span.
    #[inline(always)]
    pub(super) fn rows(&self, len: usize) -> Range<usize> {
        self.first_row..if self.end_row < len { self.end_row } else { len }
    }
}

/// Where a query's candidates are.
#[derive(Clone, Copy)]
pub enum Candidates {
    /// In these of the 64 tables that were asked about.
    Tables(u64),
    /// In a list of this length.
    List(usize),
}

impl Candidates {
    /// For the 64 tables from `64 * word`.
    #[inline]
    pub fn of(matcher: impl Matcher, storage: &Storage, word: usize) -> Self {
        match matcher.driver(storage) {
            Some(list) => Self::List(list.len()),
            None => Self::Tables(matcher.tables(storage, word)),
        }
    }

    /// A bit for each table, or none if a list drives the query.
    pub fn tables(self) -> u64 {
        if let Self::Tables(bits) = self { bits } else { 0 }
    }
}

/// All the candidates of one query, or of several that no list drives.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    pub(super) storage: &'a Storage,
    pub(super) candidates: &'a (dyn Fn(usize) -> Candidates + Sync),
}

impl Extent<'_> {
    /// Each table that has candidates, with its number of blocks.
    fn tables(self) -> impl Iterator<Item = (usize, usize)> {
        let tables = self.storage.tables();
        let list = if let Candidates::List(len) = (self.candidates)(0) { len } else { 0 };
        let ids = (0..tables.len().div_ceil(64)).flat_map(move |word| {
            set_bits((self.candidates)(word).tables()).map(move |bit| word * 64 + bit)
        });
        let lengths = ids.map_while(|id| Some((id, tables.get(id)?.entities.len())));
        let lengths = core::iter::once((0, list)).chain(lengths).filter(|&(_, len)| len != 0);
        lengths.map(|(id, len)| (id, len.div_ceil(BLOCK)))
    }

    pub fn blocks(self) -> usize {
        self.tables().map(|(_, blocks)| blocks).sum()
    }

    /// Covers a range of blocks with spans of at most `longest` blocks each, in order.
    pub fn cut(self, blocks: Range<usize>, longest: usize, visit: &mut dyn FnMut(Span)) {
        let (mut skip, mut left) = (blocks.start, blocks.len());
        // Whole tables that are waiting for more, and how many blocks they have.
        let mut gathered: Option<(Span, usize)> = None;
        for (table, len) in self.tables() {
            if left == 0 {
                break;
            }
            let start = skip.min(len);
            let end = len.min(start + left);
            (skip, left) = (skip - start, left - (end - start));
            let is_whole = end - start == len;
            if let Some((span, _)) = gathered.take_if(|it| !is_whole || it.1 + len > longest) {
                visit(span);
            }
            let span = Span { first_table: table, last_table: table, ..Span::ALL };
            if is_whole && len <= longest {
                let (span, blocks) = gathered.get_or_insert((span, 0));
                (span.last_table, *blocks) = (table, *blocks + len);
                continue;
            }
            for first in (start..end).step_by(longest) {
                let end = end.min(first.saturating_add(longest));
                visit(Span { first_row: first * BLOCK, end_row: end * BLOCK, ..span });
            }
        }
        gathered.into_iter().for_each(|(span, _)| visit(span));
    }
}

/// Enough chunks to even out threads that start late or meet slower rows.
const CHUNKS_PER_THREAD: usize = 16;
/// Work of unknown cost is judged by this fraction of it.
const SAMPLE: usize = 32;

/// Does the work of a chunk, given the chunk's number and a range of blocks.
pub(super) trait ChunkWork: Fn(usize, Range<usize>) + Shareable {}

impl<F: Fn(usize, Range<usize>) + Shareable> ChunkWork for F {}

/// Does the work of `blocks` blocks, on several threads if that pays, and returns the
/// time spent on all of them. `prepare` learns the number of chunks before a second starts.
///
/// Each block is passed to `work` once. The blocks of a lower chunk come earlier, and the calls for
/// one chunk are in order and never overlap.
pub(super) fn spread(
    threading: Threading,
    blocks: usize,
    expected: Option<Nanos>,
    prepare: &mut dyn FnMut(usize),
    work: &dyn ChunkWork,
) -> Nanos {
    let (mut start, mut spent) = (0, 0.0);
    let worthwhile = AVAILABLE
        && blocks > 1
        && match threading {
            Threading::Single => false,
            Threading::Always => true,
            Threading::Auto => {
                let expected = expected.unwrap_or_else(|| {
                    start = blocks.div_ceil(SAMPLE);
                    spent = timed(|| work(0, 0..start));
                    spent / start as f32 * (blocks - start) as f32
                });
                // Asking for the threads starts the global pool, so that comes last.
                expected >= WORTH_A_THREAD && thread_count() > 1
            }
        };
    if !worthwhile {
        return spent + timed(|| work(0, start..blocks));
    }
    let rest = blocks - start;
    let chunks = rest.min(thread_count() * CHUNKS_PER_THREAD);
    let boundary = |chunk: usize| start + (rest as u64 * chunk as u64 / chunks as u64) as usize;
    prepare(chunks);
    let spent = Lock::new(spent);
    fork_join(chunks, &mut || {}, &|chunk| {
        let took = timed(|| work(chunk, boundary(chunk)..boundary(chunk + 1)));
        spent.with(|spent| *spent += took);
    });
    spent.with(|spent| *spent)
}

/// Runs each of `jobs` jobs once, on the pool if there is one. This thread does `here` first.
pub(super) fn fork_join(jobs: usize, here: &mut dyn FnMut(), job: &(impl Fn(usize) + Shareable)) {
    cfg_select! {
        all(feature = "parallel", not(target_family = "wasm")) => super::fork::share(jobs, here, job),
        _ => {
            here();
            (0..jobs).for_each(job);
        }
    }
}

/// With fewer matches than this, a block's rows are visited one by one.
const FEWEST_FOR_A_MASK: u32 = 12;

/// The rows that one call of a sweep may borrow.
#[derive(Clone, Copy)]
pub struct SweepBounds {
    pub(super) span: Span,
    /// Whether the sweep may load and store the rows that don't match, in a block where some do.
    /// This is false if another borrow can have those rows at the same time.
    pub(super) whole_blocks: bool,
}

/// Whether full blocks get a loop of their own. A second loop would only slow a debug build down.
const HAS_FULL_LOOP: bool = !cfg!(debug_assertions);

/// Runs `$body` for each block of some rows, which are within `$entities` and end with a block or
/// with the last entity. `$kind` says whether the block is known to be full.
macro_rules! for_each_block {
    ($table:expr, $entities:ident, $rows:ident, |$block:ident, $kind:ident| $body:block) => {
        let mut number = $rows.start / BLOCK;
        if const { HAS_FULL_LOOP } {
            const $kind: u8 = kind::FULL;
            while number < $rows.end / BLOCK {
                // SAFETY: the block ends within the rows, which are within the entities.
                let entities = unsafe { $entities.get_unchecked(number * BLOCK..(number + 1) * BLOCK) };
                let $block = Block { table: $table, number, entities };
                $body
                number += 1;
            }
        }
        while number * BLOCK < $rows.end {
            const $kind: u8 = kind::PLAIN;
            // SAFETY: the block starts within the rows, which are within the entities.
            let $block = unsafe { Block::at($table, $entities, number * BLOCK) };
            $body
            if const { HAS_FULL_LOOP } {
                break;
            }
            number += 1;
        }
    };
}

/// Passes every matching row of a span to `visit`, in order.
///
/// # Safety
///
/// The matcher is that of `Q` in this world. Within the bounds, the caller may borrow what `Q`
/// does from each row that matches.
#[inline(always)]
pub(super) unsafe fn sweep<Q: QueryData, V: Visit<Q>>(
    kernel: impl BlockKernel,
    storage: &Storage,
    matcher: Q::Matcher,
    bounds: &SweepBounds,
    visit: &mut V,
) {
    let span = bounds.span;
    if const { Q::Matcher::DRIVEN } {
        let candidates = matcher.driver(storage).unwrap_or_default();
        let rows = span.rows(candidates.len());
        if const { Q::Matcher::TESTS == 1 } {
            let cursor = Q::cursor(matcher, storage, 0);
            for_each_block!(0, candidates, rows, |block, KIND| {
                let lanes = BlockRows {
                    storage,
                    block,
                    matching: block.occupied(),
                    generations: ptr::null(),
                };
                // SAFETY: the query tests only for this sparse set, so each row of the set matches. The
                // rows are within the bounds, so they may be borrowed.
                unsafe { kernel.visit_block::<Q, V, { KIND | kind::DENSE }>(cursor, lanes, visit) };
            });
        } else {
            for (&index, row) in candidates[rows.clone()].iter().zip(rows) {
                let at = storage.slots.location(index);
                if const { V::FOLLOWS_BLOCKS } {
                    visit.enter_block(0, row / BLOCK);
                }
                if matcher.matches(storage, at) {
                    // SAFETY: the cursor is for the row's table, and the row matches. A list has an entity
                    // only once, so no other span has this row.
                    unsafe {
                        visit_alone(storage, Q::cursor(matcher, storage, at.table), at, visit)
                    };
                }
            }
        }
        return;
    }
    let tables = storage.tables();
    let (mut from, last) = (span.first_table, span.last_table.min(tables.len() - 1));
    while from <= last {
        let (base, mut pending) = (from & !63, matcher.tables(storage, from / 64));
        pending &= u64::MAX << (from % 64);
        from = base + 64;
        while pending != 0 {
            let id = base + pending.trailing_zeros() as usize;
            pending &= pending - 1;
            if id > last {
                return;
            }
            // SAFETY: `id` is at most `last`, which is at most the last table's number.
            let table = unsafe { tables.get_unchecked(id) };
            let entities = table.entities.as_slice();
            let rows = span.rows(entities.len());
            // SAFETY: `tables` gave this table's bit, so the table has each column that `Q` needs.
            let cursor = unsafe { Q::matched_cursor(matcher, storage, id) };
            if const { Q::Matcher::BY_ROW } {
                for start in rows.step_by(BLOCK) {
                    // SAFETY: `rows` is within the table and the bounds, and the cursor is for this table.
                    unsafe {
                        let all = all_lanes::<Q, V>(storage, table, Block::at(id, entities, start));
                        visit_filtered_block::<Q, V>(
                            kernel,
                            matcher,
                            cursor,
                            all,
                            bounds.whole_blocks,
                            visit,
                        );
                    }
                }
            } else {
                for_each_block!(id, entities, rows, |block, KIND| {
                    let all = all_lanes::<Q, V>(storage, table, block);
                    // SAFETY: without `BY_ROW`, every row of the table matches. The block is within the bounds.
                    unsafe { kernel.visit_block::<Q, V, KIND>(cursor, all, visit) };
                });
            }
        }
    }
}

/// Passes some entities to `visit`, one at a time.
///
/// # Safety
///
/// As for [`sweep`] over all rows, and each location is the index, table and row of an entity that matches.
#[inline(always)]
pub(super) unsafe fn sweep_list<Q: QueryData, V: Visit<Q>>(
    storage: &Storage,
    matcher: Q::Matcher,
    locations: &[[u32; 3]],
    visit: &mut V,
) {
    for &[index, table, row] in locations {
        let at = Location { index, table: table as usize, row: row as usize };
        // SAFETY: the row matches, and the cursor is for its table.
        unsafe { visit_alone(storage, Q::matched_cursor(matcher, storage, at.table), at, visit) };
    }
}

#[inline(always)]
fn all_lanes<'w, Q: QueryData, V: Visit<Q>>(
    storage: &'w Storage,
    table: &Table,
    block: Block<'w>,
) -> BlockRows<'w> {
    let mut generations = ptr::null();
    if const { V::HAS_GENERATIONS } {
        generations = table.generations[block.number * BLOCK..][..block.entities.len()].as_ptr();
    }
    BlockRows { storage, block, matching: block.occupied(), generations }
}

/// Passes one row to a visitor, outside the kernel.
///
/// # Safety
///
/// As for the methods of [`QueryData`].
#[inline(always)]
unsafe fn visit_alone<Q: QueryData, V: Visit<Q>>(
    storage: &Storage,
    cursor: Q::Cursor,
    at: Location,
    visit: &mut V,
) {
    // SAFETY: `visit_row` has the contract of this function, and gets the same cursor and row.
    let outcome = unsafe {
        visit_row::<Q, _>(
            cursor,
            Row::at(storage, at),
            #[inline(always)]
            |arg| visit.visit(arg, at.index),
        )
    };
    visit.finish_row(outcome, &at.index);
}

/// Visits a block in which only some rows may match.
///
/// # Safety
///
/// As for [`sweep`], and the cursor is that of the block's table.
#[inline(always)]
unsafe fn visit_filtered_block<Q: QueryData, V: Visit<Q>>(
    kernel: impl BlockKernel,
    matcher: Q::Matcher,
    cursor: Q::Cursor,
    all: BlockRows<'_>,
    whole_blocks: bool,
    visit: &mut V,
) {
    let BlockRows { storage, block, .. } = all;
    let matching = matcher.rows(storage, block) & all.matching;
    if matching == u64::MAX {
        // SAFETY: the block is full, and every row matches.
        return unsafe { kernel.visit_block::<Q, V, { kind::FULL }>(cursor, all, visit) };
    }
    let has_every_row = whole_blocks || matching == all.matching;
    if has_every_row && matching.count_ones() >= FEWEST_FOR_A_MASK {
        let lanes = BlockRows { matching, ..all };
        // SAFETY: `matching` is exact, and the bounds allow the loads and stores of any other rows.
        return unsafe {
            if const { HAS_FULL_LOOP } && block.entities.len() == BLOCK {
                kernel.visit_block::<Q, V, { kind::MASKED | kind::FULL }>(cursor, lanes, visit)
            } else {
                kernel.visit_block::<Q, V, { kind::MASKED }>(cursor, lanes, visit)
            }
        };
    }
    if const { V::FOLLOWS_BLOCKS } {
        visit.enter_block(block.table, block.number);
    }
    for lane in set_bits(matching) {
        let row = block.number * BLOCK + lane;
        let at = Location { index: block.entities[lane], table: block.table, row };
        // SAFETY: the row matches, and `visit_alone` touches no other row.
        unsafe { visit_alone(storage, cursor, at, visit) };
    }
}

for_each_kernel! {
    unsafe fn sweep_with[Q: QueryData, V: Visit<Q>](
        storage: &Storage,
        matcher: Q::Matcher,
        bounds: &SweepBounds,
        visit: V,
    ),
    // SAFETY: only `sweep_world` calls this function, under the contract of `sweep`.
    |kernel| unsafe { sweep::<Q, V>(kernel, storage, matcher, bounds, &mut { visit }) }
}

/// As [`sweep`], on the kernel that the world's settings choose.
#[inline]
pub(super) unsafe fn sweep_world<Q: QueryData, V: Visit<Q>>(
    core: &Core,
    matcher: Q::Matcher,
    bounds: &SweepBounds,
    visit: V,
) {
    // SAFETY: the contract of `sweep` holds, and the settings choose the tuned kernel only on a
    // processor that has its instructions.
    unsafe {
        if const { gains_from_tuning::<Q>() } && core.tuned() {
            sweep_with::tuned::<Q, V>(&core.storage, matcher, bounds, visit);
        } else {
            sweep_with::portable::<Q, V>(&core.storage, matcher, bounds, visit);
        }
    }
}
