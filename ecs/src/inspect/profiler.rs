//! Measuring a schedule's steps while profiling is on.

use alloc::vec::Vec;
use core::mem;
use core::time::Duration;

use crate::meta::Access;
use crate::raw::{BoundPlan, BoundStep, Core, Storage, Tile, holds, varies_by_row};
use crate::schedule::{Profiler, StepTotals};
use crate::threads::{Lock, ThreadCounter, current};

/// Times each step of a plan by the world's clock, and counts the step's entities and threads.
pub(super) struct ClockProfiler(Vec<Lock<StepRecord>>);

#[derive(Default)]
struct StepRecord {
    totals: StepTotals,
    current: RunCounts,
}

/// What has been counted so far in one run of one step.
#[derive(Default)]
struct RunCounts {
    is_fused: bool,
    entities: Option<usize>,
    /// The time that went into counting the entities, which isn't the system's.
    counting: Duration,
    /// The threads that ran a tile.
    threads: Vec<usize>,
    /// In a fused pass, the time of this step's tiles on all threads.
    tiles: Duration,
}

impl ClockProfiler {
    #[inline]
    pub fn new(steps: usize) -> Self {
        Self((0..steps).map(|_| Lock::default()).collect())
    }

    fn with_counts<R>(&self, at: usize, visit: impl FnOnce(&mut RunCounts) -> R) -> R {
        self.0[at].with(|record| visit(&mut record.current))
    }

    /// Counts the entities of the `nth` step.
    #[inline]
    fn count_entities(&self, steps: &BoundStep<'_>, nth: usize) {
        let (world, mut matches) = (steps.world(), 0);
        let start = now(world);
        let entities = match steps.for_each_match(nth, &mut |_| matches += 1) {
            Some(()) => Some(matches),
            None => largest_query(steps.steps()[nth].system().access(), world.storage()),
        };
        let counting = now(world).saturating_sub(start);
        self.with_counts(steps.position() + nth, |counts| {
            (counts.entities, counts.counting) = (entities, counting);
        });
    }
}

impl Profiler for ClockProfiler {
    /// The time of a fused pass is shared out among its steps by the time that their tiles took.
    #[inline]
    fn measure_run(&self, steps: &mut BoundStep<'_>, run: &dyn Fn(&mut BoundStep<'_>)) {
        let positions = steps.position()..steps.position() + steps.steps().len();
        let (is_fused, is_tuned) = (positions.len() > 1, steps.world().tuned());
        for (nth, at) in positions.clone().enumerate() {
            self.with_counts(at, |counts| *counts = RunCounts { is_fused, ..RunCounts::default() });
            if is_fused {
                self.count_entities(steps, nth);
            }
        }

        let start = now(steps.world());
        let query_threads = most_query_threads(|| run(steps));
        let elapsed = now(steps.world()).saturating_sub(start);

        let tiles = |at| self.with_counts(at, |counts| counts.tiles.as_nanos());
        let all_tiles = positions.clone().map(tiles).sum::<u128>().max(1);
        for at in positions {
            let counts = self.with_counts(at, mem::take);
            let time = if is_fused {
                let share = elapsed.as_nanos().saturating_mul(counts.tiles.as_nanos()) / all_tiles;
                Duration::from_nanos_u128(share)
            } else {
                elapsed.saturating_sub(counts.counting)
            };
            let threads = counts.threads.len().max(if is_fused { 1 } else { query_threads });
            self.0[at].with(|StepRecord { totals, .. }| {
                totals.runs += 1;
                totals.time = totals.time.saturating_add(time);
                totals.longest = totals.longest.max(time);
                totals.threads = totals.threads.max(threads).max(1);
                (totals.entities, totals.was_tuned) = (counts.entities, is_tuned);
            });
        }
    }

    #[inline]
    fn measure_tile(&self, at: usize, tile: &mut Tile<'_>, run: &mut dyn FnMut(&mut Tile<'_>)) {
        let (world, thread) = (tile.world(), current());
        let is_fused = self.with_counts(at, |counts| counts.is_fused);
        let now = || if is_fused { now(world) } else { Duration::ZERO };
        let start = now();
        run(tile);
        let time = now().saturating_sub(start);
        self.with_counts(at, |RunCounts { threads, tiles, .. }| {
            *tiles = tiles.saturating_add(time);
            if !threads.contains(&thread) {
                threads.push(thread);
            }
        });
    }

    #[inline]
    fn measure_commands(
        &self,
        at: usize,
        plan: &mut BoundPlan<'_>,
        run: &mut dyn FnMut(&mut BoundPlan<'_>),
    ) {
        let start = now(plan.world());
        run(plan);
        let time = now(plan.world()).saturating_sub(start);
        self.0[at].with(|StepRecord { totals, .. }| {
            totals.commands = totals.commands.saturating_add(time)
        });
    }

    #[inline]
    fn before_call(&self, step: &BoundStep<'_>) {
        self.count_entities(step, 0);
    }

    #[inline]
    fn after_backlog(&self, at: usize, visited: usize) {
        self.with_counts(at, |counts| counts.entities = Some(visited));
    }

    #[inline]
    fn totals(&self, at: usize) -> StepTotals {
        self.0[at].with(|record| record.totals.clone())
    }
}

/// The most threads that shared any `par_for_each` which `work` calls on this thread.
fn most_query_threads(work: impl FnOnce()) -> usize {
    /// Puts back the count of an outer run, also if `work` panics.
    struct RestoreOnDrop(Option<usize>);

    impl Drop for RestoreOnDrop {
        fn drop(&mut self) {
            ThreadCounter::set_most(self.0);
        }
    }

    let _restore = RestoreOnDrop(ThreadCounter::most());
    ThreadCounter::set_most(Some(0));
    work();
    ThreadCounter::most().unwrap_or(0)
}

#[inline]
fn now(world: &Core) -> Duration {
    world.state().timeline.now()
}

/// The most entities that one query matches, leaving out the queries that depend on changes.
#[inline]
fn largest_query(access: &Access, storage: &Storage) -> Option<usize> {
    match access {
        Access::Changes(_) => None,
        Access::Query(condition) if condition.watches(false) => None,
        Access::Query(condition) => {
            let matches =
                |index: &&u32| holds(condition, storage, storage.slots().location(**index));
            let by_row = varies_by_row(condition, storage);
            let count = |rows: &[u32]| match by_row {
                true => rows.iter().filter(matches).count(),
                false => rows.first().filter(matches).map_or(0, |_| rows.len()),
            };
            Some(storage.tables().iter().map(|table| count(table.entities())).sum())
        }
        _ => access.children().iter().filter_map(|child| largest_query(child, storage)).max(),
    }
}
