//! Measuring steps for the profile, and putting them in spans. The contract of each
//! `unsafe fn` is the executor's.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::Step;
use super::profile::{KernelUsed, SystemProfile};
use super::spans::Span;
use super::subject::Subject;
use crate::check::{Access, holds};
use crate::storage::Storage;
use crate::system::{Phase, Report};
use crate::threads::{self, Exclusive};
use crate::time::Timeline;
use crate::world::Core;

/// It holds nothing that a tick depends on, so a copy of a schedule can start with the default.
#[derive(Default)]
pub struct Observer {
    /// Whether this tick is profiled or traced.
    active: bool,
    /// One for each step, while profiling is on.
    pub profiles: Vec<Exclusive<SystemProfile>>,
}

/// One run of one step, as each of its threads sees it.
pub struct Watch {
    span: Span,
    first_thread: usize,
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
}

impl Observer {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Decides whether to observe the tick that is about to start.
    #[inline]
    pub fn prepare(&mut self, timeline: &mut Timeline) {
        self.active = !self.profiles.is_empty() || Span::wanted();
        if !self.profiles.is_empty() {
            timeline.start();
        }
    }

    /// Has `run` run a step.
    #[cold]
    pub unsafe fn watch(&self, at: usize, step: &Step, subject: Subject, run: &dyn Fn(&Watch)) {
        let span = Span::system(step.system.declaration.name);
        let _entered = span.clone().entered();
        let profile = self.profiles.get(at);
        let notes = profile.map(|_| Exclusive::default());
        let watch = Watch { span, first_thread: threads::current(), notes };
        let (Some(profile), Some(notes)) = (profile, &watch.notes) else { return run(&watch) };
        // SAFETY: this step hasn't started, and no other that writes the core is running.
        let kernel = kernel_of(step, unsafe { &*subject.core });
        // SAFETY: the caller's promise.
        let time = unsafe { timed(subject, || run(&watch)) };
        let Notes { entities, counting, threads } = notes.with(core::mem::take);
        profile.with(|profile| {
            profile.add_run(time.saturating_sub(counting), entities, kernel, threads.len().max(1));
        });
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
            let _span = Span::commands(step.system.declaration.name).entered();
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

impl Watch {
    /// Call it just before the system, when its filters know what has changed.
    #[cold]
    pub fn count_entities(&self, step: &Step, core: &Core) {
        let Some(notes) = &self.notes else { return };
        let start = core.timeline.now();
        let entities = match step.for_each_match {
            Some(for_each_match) => {
                let mut count = 0;
                for_each_match(core, &mut |_| count += 1);
                Some(count)
            }
            None => largest_query(step.system.access, &core.storage),
        };
        let counting = core.timeline.now().saturating_sub(start);
        notes.with(|notes| (notes.entities, notes.counting) = (entities, counting));
    }

    /// For a system with a budget, whose entities can't be counted beforehand.
    pub fn set_entities(&self, count: usize) {
        self.notes.iter().for_each(|notes| notes.with(|notes| notes.entities = Some(count)));
    }

    /// Notes that this thread runs a chunk, and keeps it in the span until the result is dropped.
    #[cold]
    pub fn join(&self) -> Option<impl Sized + use<>> {
        let thread = threads::current();
        if let Some(notes) = &self.notes {
            notes.with(|Notes { threads, .. }| {
                if !threads.contains(&thread) {
                    threads.push(thread);
                }
            });
        }
        (thread != self.first_thread).then(|| self.span.clone().entered())
    }
}

/// The time that some work takes by the world's clock. The work may write the core.
unsafe fn timed(subject: Subject, work: impl FnOnce()) -> Duration {
    // SAFETY: nothing else writes the core, and no reference to it is held during the work.
    let now = || unsafe { (*subject.core).timeline.now() };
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
