//! The outer loop: finding the runs of rows for the kernel, and the stragglers between them.
//!
//! A query's candidates are counted in blocks, through its tables in order or through the
//! sparse set that drives it. A range of those blocks is the unit that a thread is given.

#![allow(unsafe_code)]

use core::ops::Range;

use super::kernel::{Kernel, Run, for_each_kernel, gains_from_tuning, visit_row};
use super::matcher::{Block, Tables};
use super::{Matcher, QueryData, Row};
use crate::entity::Place;
use crate::storage::{BLOCK, Storage, set_bits};
use crate::world::Core;

pub const ALL_BLOCKS: Range<usize> = 0..usize::MAX / BLOCK;

/// How many blocks of candidates there are.
pub fn count_blocks<M: Matcher>(storage: &Storage, matcher: M) -> usize {
    match matcher.driver(storage) {
        Some(candidates) => candidates.len().div_ceil(BLOCK),
        None => Tables::new(storage, matcher).map(|(_, rows)| rows.len().div_ceil(BLOCK)).sum(),
    }
}

/// The rows, of the next `len` candidates, that are in `window`, which then moves past them.
#[inline(always)]
fn clip(window: &mut Range<usize>, len: usize) -> Range<usize> {
    let rows = window.start.min(len)..window.end.min(len);
    let passed = (len + (BLOCK - 1)) & !(BLOCK - 1);
    *window = window.start.saturating_sub(passed)..window.end.saturating_sub(passed);
    rows
}

/// Lends every matching row in `blocks` to `visit`, in order, with its entity's index.
///
/// # Safety
///
/// The matcher is that of `Q` in this world. In those blocks, the caller may borrow what `Q`
/// does from each row that matches.
#[inline(always)]
pub unsafe fn sweep<Q: QueryData>(
    kernel: impl Kernel,
    storage: &Storage,
    matcher: Q::Matcher,
    blocks: Range<usize>,
    mut visit: impl FnMut(Q::Arg<'_>, u32),
) {
    let mut window = blocks.start * BLOCK..blocks.end * BLOCK;
    if const { Q::Matcher::DRIVEN } {
        let candidates = matcher.driver(storage).unwrap_or_default();
        let rows = clip(&mut window, candidates.len());
        if const { Q::Matcher::TESTS == 1 } {
            let cursor = Q::cursor(matcher, storage, 0);
            touch::<Q>(cursor, storage, candidates, &rows);
            let run = Run::new(storage, candidates, rows);
            // SAFETY: the set is all that is asked for, so each of its rows matches.
            unsafe { kernel.visit_run::<Q, true>(cursor, run, &mut visit) };
        } else {
            for &index in &candidates[rows] {
                let at = storage.slots.place(index);
                if matcher.matches(storage, at) {
                    // SAFETY: the row matches.
                    unsafe { visit_one::<Q>(storage, matcher, at, &mut visit) };
                }
            }
        }
    } else {
        for (table, entities) in Tables::new(storage, matcher) {
            let rows = clip(&mut window, entities.len());
            let cursor = Q::cursor(matcher, storage, table);
            if const { Q::Matcher::BY_ROW } {
                // SAFETY: the caller's promise.
                unsafe { sift::<Q>(kernel, storage, matcher, (cursor, table), rows, &mut visit) };
            } else if rows.start != rows.end {
                touch::<Q>(cursor, storage, entities, &rows);
                let run = Run::new(storage, entities, rows);
                // SAFETY: every row of this table matches.
                unsafe { kernel.visit_run::<Q, false>(cursor, run, &mut visit) };
            }
        }
    }
}

#[inline(always)]
fn touch<Q: QueryData>(
    cursor: Q::Cursor,
    storage: &Storage,
    entities: &[u32],
    rows: &Range<usize>,
) {
    if const { Q::TOUCHES } {
        Q::touch(cursor, storage, &entities[rows.clone()]);
    }
}

/// Lends one entity to `visit`.
///
/// # Safety
///
/// As for [`sweep`], and the entity has what `Q` needs.
#[inline(always)]
pub unsafe fn visit_one<Q: QueryData>(
    storage: &Storage,
    matcher: Q::Matcher,
    at: Place,
    visit: &mut impl FnMut(Q::Arg<'_>, u32),
) {
    let cursor = Q::cursor(matcher, storage, at.table);
    Q::touch(cursor, storage, &[at.index]);
    // SAFETY: the caller's promise.
    unsafe { visit_row::<Q>(cursor, Row::at(storage, at), None, visit) };
}

/// Gives `found` the index of each entity that matches, in the order of a sweep.
pub fn for_each_match<M: Matcher>(storage: &Storage, matcher: M, found: &mut dyn FnMut(u32)) {
    let mut sift = |candidates: &[u32]| {
        let matches =
            |&index: &u32| !M::BY_ROW || matcher.matches(storage, storage.slots.place(index));
        candidates.iter().copied().filter(matches).for_each(&mut *found);
    };
    match matcher.driver(storage) {
        Some(candidates) => sift(candidates),
        None => Tables::new(storage, matcher).for_each(|(_, entities)| sift(entities)),
    }
}

/// Sweeps rows of a table in which only some match.
///
/// # Safety
///
/// As for [`sweep`], and the cursor is that of the table.
#[inline(always)]
unsafe fn sift<Q: QueryData>(
    kernel: impl Kernel,
    storage: &Storage,
    matcher: Q::Matcher,
    (cursor, table): (Q::Cursor, usize),
    rows: Range<usize>,
    visit: &mut impl FnMut(Q::Arg<'_>, u32),
) {
    let all = &storage.tables()[table].entities;
    for (number, entities) in (rows.start / BLOCK..).zip(all[rows].chunks(BLOCK)) {
        let block = Block { table, number, entities };
        let matching = matcher.rows(storage, block) & block.occupied();
        if matching == block.occupied() {
            Q::touch(cursor, storage, entities);
            let run = Run::new(storage, all, number * BLOCK..number * BLOCK + entities.len());
            // SAFETY: every row of the block matches.
            unsafe { kernel.visit_run::<Q, false>(cursor, run, visit) };
            continue;
        }
        // The other rows may be lent to another query, so no reference covers this block.
        for lane in set_bits(matching) {
            Q::touch(cursor, storage, &entities[lane..=lane]);
            let row = Row { storage, block: number, lane, index: entities[lane], dense: false };
            // SAFETY: the row matches.
            unsafe { visit_row::<Q>(cursor, row, None, visit) };
        }
    }
}

for_each_kernel! {
    unsafe fn sweep_with[Q: QueryData](
        storage: &Storage,
        matcher: Q::Matcher,
        blocks: Range<usize>,
        visit: impl FnMut(Q::Arg<'_>, u32),
    ),
    // SAFETY: the caller's promise.
    |kernel| unsafe { sweep::<Q>(kernel, storage, matcher, blocks, visit) }
}

/// As [`sweep`], on the kernel that the world's settings choose.
#[inline]
pub unsafe fn sweep_world<Q: QueryData>(
    core: &Core,
    matcher: Q::Matcher,
    blocks: Range<usize>,
    visit: impl FnMut(Q::Arg<'_>, u32),
) {
    let tuned = const { gains_from_tuning::<Q>() } && core.settings.tuned();
    let sweep = if tuned { sweep_with::tuned::<Q> } else { sweep_with::portable::<Q> };
    // SAFETY: the caller's promise.
    unsafe { sweep(&core.storage, matcher, blocks, visit) }
}
