//! Running per-entity systems a piece of their rows at a time: in chunks on several threads, and
//! in tiles that each system of a fused pass visits while the tile's rows are in the cache.
//!
//! A fused system reaches only the current entity, so each row sees the systems in the order of
//! the list, as without fusion. Each system still visits its own rows in order, and keeps its own
//! queues.

use super::cost::{CostEstimate, ExecutionMode};
use super::instruments::InstrumentedRun;
use super::prefetch::{CACHED, Prefetcher};
use super::segment_run::SegmentRun;
use crate::collections::BLOCK;
use crate::raw::{BoundStep, Tile};
use crate::threads::Threading;

/// The blocks in a tile: few enough to stay in the cache, and enough to pay for the calls.
const TILE: usize = 64;
/// The blocks in a tile while a later tile is prefetched. A processor takes only so many requests.
const PREFETCHED_TILE: usize = 3;

/// Whether a pass is fused this time. On one thread, tiles only cost time while the world stays in
/// the cache from one system to the next. The world comes out the same either way.
#[inline(always)]
pub fn is_worth_fusing(entities: usize, mode: ExecutionMode) -> bool {
    entities > if mode == ExecutionMode::Alone { CACHED } else { BLOCK }
}

/// Runs one step that can be spread, or several that are fused. `costs` covers the whole plan.
pub(super) fn run_in_tiles(
    bound: &mut BoundStep<'_>,
    run: &SegmentRun,
    costs: &[CostEstimate],
    instrumented: Option<&InstrumentedRun<'_>>,
) {
    let (steps, first) = (bound.steps(), bound.position());
    let is_fused = steps.len() > 1;
    let prefetcher = Prefetcher::new(bound.world().storage(), steps);
    let visit = |mut tile: Tile<'_>| {
        let (world, span) = (tile.world(), tile.span());
        let mut call = |nth: usize| {
            let failure = match instrumented {
                Some(instrumented) => instrumented.call_tile(&mut tile, nth, first + nth),
                None => tile.call(nth),
            };
            run.fail(first + nth, tile.chunk(), failure);
        };
        match &prefetcher {
            Some(prefetcher) => prefetcher.run_tile(world.storage(), span, steps.len(), &mut call),
            None => (0..steps.len()).for_each(call),
        }
    };
    let tile_blocks = match (is_fused, &prefetcher) {
        (false, _) => usize::MAX,
        (true, None) => TILE,
        (true, Some(_)) => PREFETCHED_TILE,
    };
    // The first step's estimate stands for the whole pass.
    let [estimate, others @ ..] = &costs[first..first + steps.len()] else { return };
    let spreads = run.uses_threads(|| estimate.may_spread(&steps[0]));
    let threading = if spreads { run.threading } else { Threading::Single };
    let cost = bound.for_each_tile(tile_blocks, threading, estimate.cost(), &visit);
    if spreads || run.mode == ExecutionMode::Measured {
        estimate.set_cost(cost);
        others.iter().for_each(|estimate| estimate.set_cost(0.0));
    }
}
