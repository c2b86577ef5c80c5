//! Measuring steps for the profile, and putting them in spans. The contract of each
//! `unsafe fn` is the executor's.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::plan::Step;
use super::profile::{KernelUsed, SystemProfile};
use super::spans::TraceSpan;
use super::subject::Subject;
use crate::meta::Access;
use crate::raw::{Core, Storage, holds};
use crate::system::{Phase, Report};
use crate::threads::{self, Census, Exclusive};
use crate::time::Timeline;

/// It holds nothing that a tick depends on, so a copy of a schedule can start with the default.
#[derive(Default)]
pub struct Profiler {
    /// Whether this tick is profiled or traced.
    active: bool,
    /// One for each step, while profiling is on.
    pub profiles: Vec<Exclusive<SystemProfile>>,
}

/// One run of one step, as each of its threads sees it.
pub struct Sample {
    span: TraceSpan,
    first_thread: usize,
    kernel: Option<KernelUsed>,
    /// If it is profiled.
    notes: Option<Exclusive<Notes>>,
}

#[derive(Default)]
struct Notes {
    entities: Option<usize>,
    /// The time that went into counting them, which isn't the system's.
    counting: Duration,
    /// Those that ran a chunk.
    threads: Vec<usize>,
    /// In a fused pass, the time of its own pieces on all threads.
    pieces: Duration,
}

impl Profiler {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Decides whether to observe the tick that is about to start.
    #[inline]
    pub fn prepare(&mut self, timeline: &mut Timeline) {
        self.active = !self.profiles.is_empty() || TraceSpan::wanted();
        if !self.profiles.is_empty() {
            timeline.start();
        }
    }

    /// Has `run` run a step.
    #[cold]
    pub unsafe fn watch(&self, at: usize, step: &Step, subject: Subject, run: &dyn Fn(&Sample)) {
        // SAFETY: this step hasn't started, and no other that writes the core is running.
        let watch = self.start(at, step, unsafe { &*subject.core });
        let _entered = watch.span.clone().entered();
        if watch.notes.is_none() {
            return run(&watch);
        }
        let mut time = Duration::ZERO;
        // SAFETY: the caller's promise.
        let threads = Census::most_during(|| time = unsafe { timed(subject, || run(&watch)) });
        self.finish(at, &watch, threads, |notes| time.saturating_sub(notes.counting));
    }

    /// Has `run` run the fused steps from `first`. The time of the pass is shared out among them
    /// by the time that their pieces took.
    #[cold]
    pub unsafe fn watch_fused(
        &self,
        first: usize,
        steps: &[Step],
        subject: Subject,
        run: &dyn Fn(&[Sample]),
    ) {
        // SAFETY: fused steps aren't exclusive, so the core is only read.
        let core = unsafe { &*subject.core };
        let start = |(at, step)| {
            let watch = self.start(at, step, core);
            watch.count_entities(step, core);
            watch
        };
        let watches: Vec<_> = (first..).zip(steps).map(start).collect();
        if self.profiles.is_empty() {
            return run(&watches);
        }
        // SAFETY: the caller's promise.
        let time = unsafe { timed(subject, || run(&watches)) }.as_nanos();
        let notes = watches.iter().filter_map(|watch| watch.notes.as_ref());
        let total: u128 = notes.map(|notes| notes.with(|notes| notes.pieces.as_nanos())).sum();
        for (at, watch) in (first..).zip(&watches) {
            self.finish(at, watch, 1, |notes| {
                Duration::from_nanos_u128(
                    time.saturating_mul(notes.pieces.as_nanos()) / total.max(1),
                )
            });
        }
    }

    fn start(&self, at: usize, step: &Step, core: &Core) -> Sample {
        let notes = self.profiles.get(at).map(|_| Exclusive::default());
        let (span, kernel) =
            (TraceSpan::system(step.system.declaration.name), kernel_of(step, core));
        Sample { span, first_thread: threads::current(), kernel, notes }
    }

    /// Adds a run that had at least this many threads to the profile.
    fn finish(&self, at: usize, watch: &Sample, threads: usize, time: impl Fn(&Notes) -> Duration) {
        let Some(notes) = watch.notes.as_ref().map(|it| it.with(core::mem::take)) else { return };
        let threads = threads.max(notes.threads.len()).max(1);
        self.profiles[at]
            .with(|row| row.add_run(time(&notes), notes.entities, watch.kernel, threads));
    }

    /// Applies the commands of a segment.
    #[cold]
    pub unsafe fn apply(
        &self,
        steps: &[Step],
        segment: Range<usize>,
        subject: Subject,
        report: &mut Report,
    ) {
        for (at, step) in segment.clone().zip(&steps[segment]) {
            // SAFETY: the caller's promise.
            let mut apply = || unsafe { subject.take_turn(step, Phase::Apply, report) };
            if !step.system.nature.defers {
                apply();
                continue;
            }
            let _span = TraceSpan::commands(step.system.declaration.name).entered();
            let Some(profile) = self.profiles.get(at) else {
                apply();
                continue;
            };
            // SAFETY: the caller's promise.
            let time = unsafe { timed(subject, apply) };
            profile.with(|profile| profile.commands = profile.commands.saturating_add(time));
        }
    }
}

impl Sample {
    /// Call it just before the system, when its filters know what has changed.
    #[cold]
    pub fn count_entities(&self, step: &Step, core: &Core) {
        let Some(notes) = &self.notes else { return };
        let start = core.state.timeline.now();
        let entities = match step.for_each_match {
            Some(for_each_match) => {
                let mut count = 0;
                for_each_match(core, &mut |_| count += 1);
                Some(count)
            }
            None => largest_query(step.system.access, &core.storage),
        };
        let counting = core.state.timeline.now().saturating_sub(start);
        notes.with(|notes| (notes.entities, notes.counting) = (entities, counting));
    }

    /// For a system with a budget, whose entities can't be counted beforehand.
    pub fn set_entities(&self, count: usize) {
        self.notes.iter().for_each(|notes| notes.with(|notes| notes.entities = Some(count)));
    }

    /// Runs a piece of the step's rows on this thread, within its span.
    #[cold]
    pub fn piece<R>(&self, core: &Core, is_fused: bool, run: impl FnOnce() -> R) -> R {
        let thread = threads::current();
        let _entered =
            (is_fused || thread != self.first_thread).then(|| self.span.clone().entered());
        let Some(notes) = &self.notes else { return run() };
        let now = || if is_fused { core.state.timeline.now() } else { Duration::ZERO };
        let (start, result, end) = (now(), run(), now());
        notes.with(|Notes { threads, pieces, .. }| {
            *pieces = pieces.saturating_add(end.saturating_sub(start));
            if !threads.contains(&thread) {
                threads.push(thread);
            }
        });
        result
    }
}

/// The time that some work takes by the world's clock. The work may write the core.
unsafe fn timed(subject: Subject, work: impl FnOnce()) -> Duration {
    // SAFETY: nothing else writes the core, and no reference to it is held during the work.
    let now = || unsafe { (*subject.core).state.timeline.now() };
    let start = now();
    work();
    now().saturating_sub(start)
}

fn kernel_of(step: &Step, core: &Core) -> Option<KernelUsed> {
    let [portable, tuned] = step.system.run;
    step.system.per_entity.then(|| {
        if step.stepwise.is_some() {
            KernelUsed::OneByOne
        } else if core.settings.tuned() && !core::ptr::fn_addr_eq(portable, tuned) {
            KernelUsed::Avx2
        } else if cfg!(all(target_family = "wasm", target_feature = "simd128")) {
            KernelUsed::Simd128
        } else {
            KernelUsed::Portable
        }
    })
}

/// The most entities that one query matches, leaving out those that depend on changes.
fn largest_query(access: &Access, storage: &Storage) -> Option<usize> {
    match access {
        Access::Changes(_) => None,
        Access::Query(condition) if condition.watches(false) => None,
        Access::Query(condition) => {
            let matches = |index: &&u32| holds(condition, storage, storage.slots.place(**index));
            let by_row = varies_by_row(condition, storage);
            let count = |rows: &[u32]| match by_row {
                true => rows.iter().filter(matches).count(),
                false => rows.first().filter(matches).map_or(0, |_| rows.len()),
            };
            Some(storage.tables().iter().map(|table| count(&table.entities)).sum())
        }
        _ => access.children().iter().filter_map(|child| largest_query(child, storage)).max(),
    }
}

/// Whether a condition can hold for some rows of a table and not for others.
pub fn varies_by_row(condition: &Access, storage: &Storage) -> bool {
    let Access::Component { member, .. } = condition else {
        return condition.clauses().iter().any(|clause| varies_by_row(clause, storage));
    };
    let info = &storage.stores[member.index()].info;
    info.sparse || info.toggle || info.role.linking().is_some()
}
