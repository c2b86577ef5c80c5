//! Running for-each systems a piece of their rows at a time: in chunks on several threads, and
//! in tiles that each system of a fused pass visits while they are in the cache.
//!
//! A fused system reaches only the entity in hand, so each row sees the systems in the order of
//! the list, as it would have. Each system still meets its own rows in order, and keeps its own
//! queues. The contract of each `unsafe fn` is the executor's.

#![allow(unsafe_code)]

use core::ops::Range;

use super::executor::{Executor, Pass};
use super::observer::Sample;
use super::pace::ExecutionMode;
use super::prefetch::{CACHED, Prefetcher};
use crate::collections::BLOCK;
use crate::raw::{Candidates, Claim, Extent};
use crate::system::{Job, Phase, Report};
use crate::threads::{spread, timed};

/// The blocks in a tile: few enough to stay in the cache, and enough to pay for the calls.
const TILE: usize = 64;
/// Fewer, where the next tile is being loaded meanwhile: a processor takes only so many requests.
const PREFETCHED_TILE: usize = 3;

/// Whether a pass is fused this time. On one thread, tiles only cost time while the world stays in
/// the cache from one system to the next. The world comes out the same either way.
#[inline(always)]
pub fn is_worth_fusing(entities: usize, gait: ExecutionMode) -> bool {
    entities > if gait == ExecutionMode::Alone { CACHED } else { BLOCK }
}

impl Executor<'_> {
    /// Runs steps that the plan has fused, while no other is running. It returns false, having
    /// done nothing, if they must be held back or have an error to report.
    pub(super) unsafe fn try_fused(&self, fused: Range<usize>, pass: &Pass<'_>) -> bool {
        let (steps, subject) = (&self.steps[fused.clone()], pass.subject);
        // SAFETY: no step is running.
        if !self.may_run(&steps[0]) || self.check_world(unsafe { &*subject.core }).is_err() {
            return false;
        }
        // SAFETY: the caller's promise.
        unsafe {
            let run = |watches: Option<&[Sample]>| self.run_in_pieces(fused.clone(), pass, watches);
            match self.observer.is_active() {
                true => self.observer.watch_fused(fused.start, steps, subject, &|it| run(Some(it))),
                false => run(None),
            }
            for step in steps.iter().filter(|step| step.system.nature.sends) {
                subject.take_turn(step, Phase::End, &mut Report::default());
            }
        }
        true
    }

    /// Runs one step that can be spread, or several that are fused, with a watch for each.
    pub(super) unsafe fn run_in_pieces(
        &self,
        range: Range<usize>,
        pass: &Pass<'_>,
        watches: Option<&[Sample]>,
    ) {
        let (steps, subject) = (&self.steps[range.clone()], &pass.subject);
        // SAFETY: a system that can be spread isn't exclusive, so the core is only read.
        let core = unsafe { &*subject.core };
        let (storage, is_fused) = (&core.storage, steps.len() > 1);
        let candidates =
            |word| match steps {
                [step] => (step.system.candidates)(storage, word),
                _ => Candidates::Tables(steps.iter().fold(0, |tables, step| {
                    tables | (step.system.candidates)(storage, word).tables()
                })),
            };
        let extent = Extent { storage, candidates: &candidates };
        // Fused steps take turns with each row, so only one at a time has a borrow to record.
        #[cfg(debug_assertions)]
        let _record = steps.iter().fold(None, |earlier, step| {
            drop(earlier);
            Some(self.records.enter(step.system, storage))
        });
        let run_piece = |nth: usize, chunk, span| {
            let step = &steps[nth];
            let run = step.system.run[usize::from(core.settings.tuned())];
            let job = Job { chunk, claim: Claim { span, ..step.whole.claim } };
            // SAFETY: chunks have their own blocks and lanes, and share only what they read.
            let run = || unsafe { run(subject.state_of(step), { *subject }.core, &job) };
            let failure = match watches {
                Some(watches) => watches[nth].piece(core, is_fused, run),
                None => run(),
            };
            pass.fail(range.start + nth, chunk, failure);
        };
        let prefetcher = Prefetcher::new(storage, steps);
        let tile = if prefetcher.is_some() { PREFETCHED_TILE } else { TILE };
        let run_chunk = |chunk, blocks| {
            extent.cut(blocks, if is_fused { tile } else { usize::MAX }, &mut |span| {
                let run = |nth| run_piece(nth, chunk, span);
                match &prefetcher {
                    Some(prefetcher) => prefetcher.tile(span, steps.len(), &run),
                    None => (0..steps.len()).for_each(run),
                }
            });
        };
        // The first step's pace stands for the whole pass.
        let [pace, others @ ..] = &self.paces[range.clone()] else { return };
        let cost = if pass.uses_threads(|| pace.may_spread(&steps[0])) {
            let mut prepare = |chunks| {
                for step in steps {
                    let prepare = step.system.spreading.expect("the step can be spread");
                    // SAFETY: `spread` calls this while no chunk is running.
                    unsafe { prepare(subject.state_of(step), chunks) };
                }
            };
            spread(pass.threading, extent.blocks(), pace.cost(), &mut prepare, &run_chunk)
        } else if pass.gait == ExecutionMode::Measured {
            timed(|| run_chunk(0, 0..extent.blocks()))
        } else {
            return run_chunk(0, 0..extent.blocks());
        };
        pace.set_cost(cost);
        others.iter().for_each(|pace| pace.set_cost(0.0));
    }
}
