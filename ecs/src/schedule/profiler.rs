//! Measuring steps while profiling is on, and putting them in tracing spans.

use alloc::vec::Vec;
use core::mem;
use core::ops::Range;
use core::time::Duration;

use super::spans::TraceSpan;
use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{BoundPlan, BoundStep, Core, Step, Storage, holds, varies_by_row};
use crate::threads::{Census, Exclusive, current};
use crate::time::Timeline;

/// It holds nothing that a tick depends on, so a copy of a schedule can start with the default.
#[derive(Default)]
pub struct Profiler {
    /// Whether this tick is profiled or traced.
    active: bool,
    /// One for each step while profiling is on, and otherwise none.
    pub totals: Vec<Exclusive<StepTotals>>,
}

/// What one step has cost since profiling was switched on.
#[derive(Clone, Default)]
pub struct StepTotals {
    pub runs: u64,
    pub time: Duration,
    pub longest: Duration,
    pub commands: Duration,
    /// The most threads that shared one run.
    pub threads: usize,
    /// The entities of the last run, and whether the world chose the tuned kernel for that run.
    pub entities: Option<usize>,
    pub was_tuned: bool,
}

/// One run of one step, as each of its threads sees it.
pub struct Sample {
    span: TraceSpan,
    first_thread: usize,
    is_tuned: bool,
    /// `None` if the run is only traced.
    counts: Option<Exclusive<SampleCounts>>,
}

#[derive(Default)]
struct SampleCounts {
    entities: Option<usize>,
    /// The time that went into counting the entities, which isn't the system's.
    counting: Duration,
    /// The threads that ran a tile.
    threads: Vec<usize>,
    /// In a fused pass, the time of this step's tiles on all threads.
    tiles: Duration,
}

impl Profiler {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Decides whether to measure the tick that is about to start.
    #[inline]
    pub fn prepare(&mut self, timeline: &mut Timeline) {
        self.active = !self.totals.is_empty() || TraceSpan::wanted();
        if !self.totals.is_empty() {
            timeline.start();
        }
    }

    /// Has `run` run a step, and adds the run to the step's totals.
    #[cold]
    pub fn sample(&self, step: &mut BoundStep<'_>, run: &dyn Fn(&mut BoundStep<'_>, &Sample)) {
        let sample = self.start(step.step(), step.world());
        let _entered = sample.span.clone().entered();
        if sample.counts.is_none() {
            return run(step, &sample);
        }
        let start = now(step.world());
        let threads = Census::most_during(|| run(step, &sample));
        let time = now(step.world()).saturating_sub(start);
        self.finish(step.position(), &sample, threads, |counts| {
            time.saturating_sub(counts.counting)
        });
    }

    /// Has `run` run a fused pass. The time of the pass is shared out among its steps by the time
    /// that their tiles took.
    #[cold]
    pub fn sample_fused(
        &self,
        steps: &mut BoundStep<'_>,
        run: &dyn Fn(&mut BoundStep<'_>, &[Sample]),
    ) {
        let samples: Vec<_> =
            steps.steps().iter().map(|step| self.start(step, steps.world())).collect();
        if self.totals.is_empty() {
            return run(steps, &samples);
        }
        samples.iter().enumerate().for_each(|(nth, sample)| sample.count_entities(steps, nth));
        let start = now(steps.world());
        run(steps, &samples);
        let time = now(steps.world()).saturating_sub(start).as_nanos();
        let counts = samples.iter().filter_map(|sample| sample.counts.as_ref());
        let total: u128 = counts.map(|counts| counts.with(|counts| counts.tiles.as_nanos())).sum();
        for (at, sample) in (steps.position()..).zip(&samples) {
            self.finish(at, sample, 1, |counts| {
                Duration::from_nanos_u128(
                    time.saturating_mul(counts.tiles.as_nanos()) / total.max(1),
                )
            });
        }
    }

    fn start(&self, step: &Step, world: &Core) -> Sample {
        Sample {
            span: TraceSpan::system(step.system().declaration().name),
            first_thread: current(),
            is_tuned: world.settings().tuned(),
            counts: (!self.totals.is_empty()).then(Exclusive::default),
        }
    }

    /// Adds a run that had at least this many threads to the totals of the step at `at`.
    fn finish(
        &self,
        at: usize,
        sample: &Sample,
        threads: usize,
        time: impl Fn(&SampleCounts) -> Duration,
    ) {
        let Some(counts) = sample.counts.as_ref().map(|it| it.with(mem::take)) else { return };
        let time = time(&counts);
        self.totals[at].with(|totals| {
            totals.runs += 1;
            totals.time = totals.time.saturating_add(time);
            totals.longest = totals.longest.max(time);
            totals.threads = totals.threads.max(threads).max(counts.threads.len()).max(1);
            (totals.entities, totals.was_tuned) = (counts.entities, sample.is_tuned);
        });
    }

    /// Applies the commands of a segment, and times those of each step.
    #[cold]
    pub fn apply(&self, mut plan: BoundPlan<'_>, segment: Range<usize>, report: &mut Report) {
        for at in segment {
            let system = plan.steps()[at].system();
            let _span = system
                .flags()
                .defers
                .then(|| TraceSpan::commands(system.declaration().name).entered());
            let totals = self.totals.get(at).filter(|_| system.flags().defers);
            let started = totals.map(|totals| (totals, now(plan.world())));
            plan.run_phase(at..at + 1, WorldPhase::Apply, report);
            if let Some((totals, start)) = started {
                let time = now(plan.world()).saturating_sub(start);
                totals.with(|totals| totals.commands = totals.commands.saturating_add(time));
            }
        }
    }
}

impl Sample {
    /// Counts the entities of the `nth` step. Call it just before the system, when the system's
    /// filters know what has changed.
    #[cold]
    pub fn count_entities(&self, steps: &BoundStep<'_>, nth: usize) {
        let Some(counts) = &self.counts else { return };
        let (world, mut matches) = (steps.world(), 0);
        let start = now(world);
        let entities = match steps.for_each_match(nth, &mut |_| matches += 1) {
            Some(()) => Some(matches),
            None => largest_query(steps.steps()[nth].system().access(), world.storage()),
        };
        let counting = now(world).saturating_sub(start);
        counts.with(|counts| (counts.entities, counts.counting) = (entities, counting));
    }

    /// For a system with a budget, whose entities can't be counted beforehand.
    pub fn set_entities(&self, count: usize) {
        self.counts.iter().for_each(|counts| counts.with(|counts| counts.entities = Some(count)));
    }

    /// Runs one tile of the step on this thread, within the step's span.
    #[cold]
    pub fn time_tile<R>(&self, world: &Core, is_fused: bool, run: impl FnOnce() -> R) -> R {
        let thread = current();
        let _entered =
            (is_fused || thread != self.first_thread).then(|| self.span.clone().entered());
        let Some(counts) = &self.counts else { return run() };
        let now = || if is_fused { now(world) } else { Duration::ZERO };
        let (start, result, end) = (now(), run(), now());
        counts.with(|SampleCounts { threads, tiles, .. }| {
            *tiles = tiles.saturating_add(end.saturating_sub(start));
            if !threads.contains(&thread) {
                threads.push(thread);
            }
        });
        result
    }
}

fn now(world: &Core) -> Duration {
    world.state().timeline.now()
}

/// The most entities that one query matches, leaving out those that depend on changes.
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
