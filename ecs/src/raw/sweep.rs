//! The outer loops: over a query's tables, and over their blocks.

use core::ptr;

use super::kernel::{
    BlockKernel, BlockRows, Visit, for_each_kernel, gains_from_tuning, kind, visit_row,
};
use super::matcher::{Block, MatchedTables, Matcher};
use super::span::Span;
use super::storage::Storage;
use super::store::Table;
use super::term::{QueryData, Row};
use super::world::Core;
use crate::collections::{BLOCK, set_bits};
use crate::entity::Location;

/// With fewer matches than this, a block's rows are visited one by one.
const FEWEST_FOR_A_MASK: u32 = 12;

/// What one call of a sweep may touch.
#[derive(Clone, Copy)]
pub struct Claim {
    pub span: Span,
    /// Whether it may load and store the rows that don't match, in a block where some do. It
    /// may not if another borrow can have those rows at the same time.
    pub whole_blocks: bool,
}

/// Whether full blocks get a loop of their own. That would only slow a debug build down.
const HAS_FULL_LOOP: bool = !cfg!(debug_assertions);

/// Runs `$body` for each block of some rows, which are within `$entities` and end with a block or
/// with the last entity. `$kind` says whether the block is known to be full.
macro_rules! for_each_block {
    ($table:expr, $entities:ident, $rows:ident, |$block:ident, $kind:ident| $body:block) => {
        let mut number = $rows.start / BLOCK;
        if const { HAS_FULL_LOOP } {
            const $kind: u8 = kind::FULL;
            while number < $rows.end / BLOCK {
                // SAFETY: the block ends within the rows.
                let entities = unsafe { $entities.get_unchecked(number * BLOCK..(number + 1) * BLOCK) };
                let $block = Block { table: $table, number, entities };
                $body
                number += 1;
            }
        }
        while number * BLOCK < $rows.end {
            const $kind: u8 = kind::PLAIN;
            // SAFETY: the block starts within the rows.
            let $block = unsafe { Block::at($table, $entities, number * BLOCK) };
            $body
            if const { HAS_FULL_LOOP } {
                break;
            }
            number += 1;
        }
    };
}

/// Lends every matching row of a span to `visit`, in order.
///
/// # Safety
///
/// The matcher is that of `Q` in this world. Within the claim, the caller may borrow what `Q`
/// does from each row that matches.
#[inline(always)]
pub unsafe fn sweep<Q: QueryData, V: Visit<Q>>(
    kernel: impl BlockKernel,
    storage: &Storage,
    matcher: Q::Matcher,
    claim: &Claim,
    visit: &mut V,
) {
    let span = claim.span;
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
                // SAFETY: the set is all that is asked for, so each of its rows matches.
                unsafe { kernel.visit_block::<Q, V, { KIND | kind::DENSE }>(cursor, lanes, visit) };
            });
        } else {
            for &index in &candidates[rows] {
                let at = storage.slots.place(index);
                if matcher.matches(storage, at) {
                    // SAFETY: the row matches.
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
            // SAFETY: `last` is a table, and there is always table 0.
            let table = unsafe { tables.get_unchecked(id) };
            let entities = table.entities.as_slice();
            let rows = span.rows(entities.len());
            // SAFETY: the table matches.
            let cursor = unsafe { Q::matched_cursor(matcher, storage, id) };
            if const { Q::Matcher::BY_ROW } {
                for start in rows.step_by(BLOCK) {
                    // SAFETY: the start is within the table, and the rest is the caller's promise.
                    unsafe {
                        let all = all_lanes::<Q, V>(storage, table, Block::at(id, entities, start));
                        sift::<Q, V>(kernel, matcher, cursor, all, claim.whole_blocks, visit);
                    }
                }
            } else {
                for_each_block!(id, entities, rows, |block, KIND| {
                    let all = all_lanes::<Q, V>(storage, table, block);
                    // SAFETY: every row of the table matches.
                    unsafe { kernel.visit_block::<Q, V, KIND>(cursor, all, visit) };
                });
            }
        }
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

/// Shows a visitor one row, outside the kernel.
///
/// # Safety
///
/// As for the methods of [`QueryData`].
#[inline(always)]
pub unsafe fn visit_alone<Q: QueryData, V: Visit<Q>>(
    storage: &Storage,
    cursor: Q::Cursor,
    at: Location,
    visit: &mut V,
) {
    // SAFETY: the caller's promise.
    let outcome = unsafe {
        visit_row::<Q, _>(
            cursor,
            Row::at(storage, at),
            #[inline(always)]
            |arg| visit.one(arg),
        )
    };
    visit.settle(outcome, &at.index);
}

/// Lends one entity to `visit`.
///
/// # Safety
///
/// As for [`sweep`], and the entity has what `Q` needs.
#[inline(always)]
pub unsafe fn visit_one<Q: QueryData, R>(
    storage: &Storage,
    matcher: Q::Matcher,
    at: Location,
    visit: impl FnOnce(Q::Arg<'_>) -> R,
) -> R {
    let cursor = Q::cursor(matcher, storage, at.table);
    // SAFETY: the caller's promise.
    unsafe { visit_row::<Q, R>(cursor, Row::at(storage, at), visit) }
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
        None => MatchedTables::new(storage, matcher).for_each(|(_, entities)| sift(entities)),
    }
}

/// Visits a block in which only some rows may match.
///
/// # Safety
///
/// As for [`sweep`], and the cursor is that of the block's table.
#[inline(always)]
unsafe fn sift<Q: QueryData, V: Visit<Q>>(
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
        // SAFETY: the claim covers any rows that don't match.
        return unsafe {
            if const { HAS_FULL_LOOP } && block.entities.len() == BLOCK {
                kernel.visit_block::<Q, V, { kind::MASKED | kind::FULL }>(cursor, lanes, visit)
            } else {
                kernel.visit_block::<Q, V, { kind::MASKED }>(cursor, lanes, visit)
            }
        };
    }
    for lane in set_bits(matching) {
        let row = block.number * BLOCK + lane;
        let at = Location { index: block.entities[lane], table: block.table, row };
        // SAFETY: the row matches, and no reference covers the others.
        unsafe { visit_alone(storage, cursor, at, visit) };
    }
}

for_each_kernel! {
    unsafe fn sweep_with[Q: QueryData, V: Visit<Q>](
        storage: &Storage,
        matcher: Q::Matcher,
        claim: &Claim,
        visit: V,
    ),
    // SAFETY: the caller's promise.
    |kernel| unsafe { sweep::<Q, V>(kernel, storage, matcher, claim, &mut { visit }) }
}

/// As [`sweep`], on the kernel that the world's settings choose.
#[inline]
pub unsafe fn sweep_world<Q: QueryData, V: Visit<Q>>(
    core: &Core,
    matcher: Q::Matcher,
    claim: &Claim,
    visit: V,
) {
    // SAFETY: the caller's promise, and the settings vouch for the processor.
    unsafe {
        if const { gains_from_tuning::<Q>() } && core.settings.tuned() {
            sweep_with::tuned::<Q, V>(&core.storage, matcher, claim, visit);
        } else {
            sweep_with::portable::<Q, V>(&core.storage, matcher, claim, visit);
        }
    }
}
