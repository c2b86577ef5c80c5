//! Running the steps of a plan.
//!
//! Every `unsafe fn` here has one contract. The steps were planned and checked for the
//! world's schema, and the state is theirs. The caller has both the world and the state to
//! itself, and is on the thread that called the schedule unless the step is not pinned.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

use super::fusion::is_worth_fusing;
use super::observer::{Profiler, Sample};
use super::pace::{CostEstimate, ExecutionMode, overlap_pays};
use super::plan::Step;
use super::progress::Progress;
use super::subject::{DropCommands, Subject};
use crate::error::{Error, SystemError};
use crate::progress::ScheduleToken;
use crate::raw::Core;
use crate::system::{Failure, Phase, Report};
use crate::threads::{self, Exclusive, Threading, share, timed};

/// What a schedule keeps beside its systems' state.
pub struct Executor<'s> {
    pub(super) steps: &'s [Step],
    pub(super) paces: Vec<CostEstimate>,
    /// For each step, unless all are simple: how far it has got and, for a condition, whether
    /// it let the steps that it guards run.
    progress: Vec<(Exclusive<Progress>, AtomicBool)>,
    /// Once its steps have places in a world.
    visitor: Option<ScheduleToken>,
    /// That world's restoration, when it was last attached.
    restoration: usize,
    /// For `#[budget(shared)]`, as an age of the world.
    pub deadline: Option<Duration>,
    pub report: Report,
    pub observer: Profiler,
    #[cfg(debug_assertions)]
    pub(super) records: super::records::BorrowTracker,
}

/// The first failure in the order of the list: by step, and within one by chunk.
#[derive(Default)]
pub struct FirstFailure(Option<((usize, usize), Box<Failure>)>);

impl FirstFailure {
    #[cold]
    pub fn offer(&mut self, position: (usize, usize), failure: Box<Failure>) {
        if self.0.as_ref().is_none_or(|(first, _)| position < *first) {
            self.0 = Some((position, failure));
        }
    }

    #[inline(always)]
    pub fn into_result(self, steps: &[Step]) -> Result<(), Error> {
        let Some(((step, _), failure)) = self.0 else { return Ok(()) };
        Err(Error::System {
            system: steps[step].system.declaration.name,
            entity: failure.entity,
            error: SystemError(failure.error.into()),
        })
    }
}

/// One run of a segment by its plan, as each of its threads sees it.
pub(super) struct Pass<'a> {
    pub subject: Subject,
    pub threading: Threading,
    pub gait: ExecutionMode,
    failure: Exclusive<&'a mut FirstFailure>,
}

impl Pass<'_> {
    /// Whether to use other threads for some work, given whether that `pays`.
    pub fn uses_threads(&self, pays: impl FnOnce() -> bool) -> bool {
        self.gait != ExecutionMode::Alone && (self.threading == Threading::Always || pays())
    }

    pub fn fail(&self, step: usize, chunk: usize, failure: Option<Box<Failure>>) {
        if let Some(failure) = failure {
            self.failure.with(|first| first.offer((step, chunk), failure));
        }
    }
}

impl<'s> Executor<'s> {
    pub fn new(steps: &'s [Step]) -> Self {
        let all_simple = steps.iter().all(Step::is_simple);
        let progress = |step| (Exclusive::new(Progress::new(step)), AtomicBool::new(false));
        Self {
            steps,
            paces: steps.iter().map(|_| CostEstimate::new()).collect(),
            progress: steps.iter().filter(|_| !all_simple).map(progress).collect(),
            visitor: None,
            restoration: 0,
            deadline: None,
            report: Report::default(),
            observer: Profiler::default(),
            #[cfg(debug_assertions)]
            records: super::records::BorrowTracker::default(),
        }
    }

    /// Takes on how far the steps of a clone have got. What it has measured stays its own.
    pub fn copy_places(&mut self, source: &Self) {
        for ((own, is_open), (theirs, was_open)) in self.progress.iter().zip(&source.progress) {
            theirs.with(|theirs| own.with(|own| own.clone_from(theirs)));
            is_open.store(was_open.load(Relaxed), Relaxed);
        }
        self.visitor.clone_from(&source.visitor);
        self.report.skipped.clone_from(&source.report.skipped);
    }

    /// Makes sure that the steps have places in the world, which are new if theirs aren't true.
    pub unsafe fn attach(&mut self, subject: Subject) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let visits = unsafe { &(*subject.core).state.epoch };
        self.restoration = visits.restoration();
        match &self.visitor {
            Some(visitor) if visits.agrees_with(visitor) => {}
            Some(visitor) if !visits.admits(visitor) => return Err(Error::OtherWorld),
            None if !self.steps.iter().any(Step::keeps_a_place) => {}
            // SAFETY: the caller's promise.
            _ => unsafe { self.start_afresh(subject) },
        }
        Ok(())
    }

    #[cold]
    pub unsafe fn start_afresh(&mut self, subject: Subject) {
        for (step, (progress, _)) in self.steps.iter().zip(&self.progress) {
            progress.with(|progress| *progress = Progress::new(step));
        }
        // SAFETY: the caller's promise.
        unsafe {
            subject.take_turns(self.steps, Phase::Attach, &mut self.report);
            (*subject.core).state.epoch.stamp(self.visitor.get_or_insert_default());
        }
    }

    /// For a step that keeps a place.
    #[cfg(feature = "serde")]
    pub fn with_progress<R>(&self, at: usize, use_it: impl FnOnce(&mut Progress) -> R) -> R {
        self.progress[at].0.with(use_it)
    }

    /// Leaves the stamp of a new run on the world that it is attached to.
    #[inline]
    pub fn stamp(&mut self, core: &mut Core) {
        if let Some(visitor) = &mut self.visitor {
            core.state.epoch.stamp(visitor);
        }
    }

    unsafe fn reattach(&mut self, subject: Subject) {
        // SAFETY: the caller's promise.
        let latest = unsafe { (*subject.core).state.epoch.restoration() };
        if self.visitor.is_some() && latest != 0 && latest != self.restoration {
            self.restoration = latest;
            // SAFETY: the caller's promise.
            unsafe { self.start_afresh(subject) };
        }
    }

    pub(super) fn check_world(&self, core: &Core) -> Result<(), Error> {
        let is_ours =
            self.visitor.as_ref().is_none_or(|visitor| core.state.epoch.agrees_with(visitor));
        if is_ours { Ok(()) } else { Err(Error::OtherWorld) }
    }

    /// Whether a step of this stage has anything to react to. One that a condition held back
    /// last time is taken to be held back still.
    pub unsafe fn has_work(&self, mut stage: Range<usize>, subject: Subject) -> bool {
        stage.any(|at| {
            let step = &self.steps[at];
            // SAFETY: the caller's promise.
            let has_work = |progress: &mut Progress| unsafe { progress.has_work(step, subject) };
            step.keeps_a_place() && self.may_run(step) && self.progress[at].0.with(has_work)
        })
    }

    pub fn may_run(&self, step: &Step) -> bool {
        step.guard.is_none_or(|guard| self.let_through(guard))
    }

    /// Whether the condition at this step, when it last ran, let the steps that it guards run.
    pub fn let_through(&self, condition: usize) -> bool {
        self.progress[condition].1.load(Relaxed)
    }

    /// Runs the steps of one stage, and applies their commands.
    pub unsafe fn run_stage(&mut self, stage: Range<usize>, subject: Subject) -> Result<(), Error> {
        let on_panic = DropCommands(&self.steps[stage.clone()], subject);
        let mut failure = FirstFailure::default();
        let mut start = stage.start;
        while start < stage.end {
            let Step { segment_end, segment_defers, .. } = self.steps[start];
            // SAFETY: the caller's promise.
            if unsafe { self.start_segment(&self.steps[start], start, subject, &mut failure) } {
                for at in start..segment_end {
                    // SAFETY: as above.
                    unsafe { self.run_alone(at, subject, &mut failure) };
                }
            }
            if segment_defers {
                // SAFETY: as above, and the commands were queued for this world just now.
                unsafe { self.apply(start..segment_end, subject) };
            }
            start = segment_end;
        }
        core::mem::forget(on_panic);
        failure.into_result(self.steps)
    }

    /// Applies the commands of a segment, which were queued for this world. An exclusive system
    /// has none, but may have restored the world.
    #[inline(always)]
    pub unsafe fn apply(&mut self, segment: Range<usize>, subject: Subject) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.steps[segment.start].system.nature.exclusive {
                return self.reattach(subject);
            }
            if self.observer.is_active() {
                return self.observer.apply(self.steps, segment, subject, &mut self.report);
            }
            subject.take_turns(&self.steps[segment], Phase::Apply, &mut self.report);
        }
    }

    /// Runs one step on this thread, if its conditions let it, and leaves its commands queued.
    /// Returns whether it failed.
    pub unsafe fn run_alone(&self, at: usize, subject: Subject, first: &mut FirstFailure) -> bool {
        let mut own = FirstFailure::default();
        let failure = Exclusive::new(&mut own);
        let pass =
            Pass { subject, threading: Threading::Single, gait: ExecutionMode::Alone, failure };
        // SAFETY: the caller's promise.
        unsafe {
            self.cache_generations(at..at + 1, subject);
            self.run_step(at, &pass);
        }
        own.0.map(|(position, failure)| first.offer(position, failure)).is_some()
    }

    /// Readies the segment that starts with the step `first`, which is at `start`. If its steps
    /// should simply be called in order, this returns true and leaves that to the caller.
    /// Otherwise it runs them by the plan.
    #[inline(always)]
    pub unsafe fn start_segment(
        &mut self,
        first: &Step,
        start: usize,
        subject: Subject,
        failure: &mut FirstFailure,
    ) -> bool {
        let segment = start..first.segment_end;
        if first.segment_needs_generations {
            // SAFETY: the caller's promise.
            unsafe { self.cache_generations(segment.clone(), subject) };
        }
        // SAFETY: no system is running.
        let core = unsafe { &*subject.core };
        let (threading, entities) = (core.settings.threading, core.storage.slots.live());
        let gait = match threading {
            _ if !threads::AVAILABLE => ExecutionMode::Alone,
            Threading::Single => ExecutionMode::Alone,
            Threading::Always => ExecutionMode::Threaded,
            Threading::Auto => CostEstimate::gait(&mut self.paces[segment.clone()], entities),
        };
        let fuses = first.segment_fuses && is_worth_fusing(entities, gait);
        if gait == ExecutionMode::Alone && !fuses && !self.observer.is_active() {
            return true;
        }
        let pass = Pass { subject, threading, gait, failure: Exclusive::new(failure) };
        // SAFETY: the caller's promise.
        unsafe { self.run_by_plan(segment, &pass, entities) };
        false
    }

    /// For the steps that need it. No system may be running.
    unsafe fn cache_generations(&self, steps: Range<usize>, subject: Subject) {
        for step in self.steps[steps].iter().filter(|step| step.system.needs_generations) {
            // SAFETY: the caller has the world to itself.
            let storage = unsafe { &mut (*subject.core).storage };
            storage.cache_generations(&|storage, word| {
                (step.system.candidates)(storage, word).tables()
            });
        }
    }

    #[inline(never)]
    unsafe fn run_by_plan(&mut self, segment: Range<usize>, pass: &Pass<'_>, entities: usize) {
        let steps = self.steps;
        // SAFETY: the caller's promise. Steps overlap only within a wave, where they don't
        // conflict, and the pinned ones stay on this thread.
        let run = |at: usize| unsafe { self.run_step(at, pass) };
        let overlaps =
            |wave: &[Step]| wave.len() > 1 && pass.uses_threads(|| self.overlap_pays(wave));
        // A test that asks for threads wherever they may be used gets both ways, tick about.
        // SAFETY: no system is running.
        let is_odd_tick = unsafe { (*pass.subject.core).state.timeline.time.ticks % 2 == 1 };
        let tests_fusion = pass.threading == Threading::Always
            && !is_odd_tick
            && steps[segment.start].segment_fuses;
        if pass.gait != ExecutionMode::Alone
            && !tests_fusion
            && self.waves(segment.clone()).any(overlaps)
        {
            for wave in self.waves(segment.clone()) {
                let members = wave.iter().map(|place| place.by_wave);
                if !overlaps(wave) {
                    members.for_each(run);
                    continue;
                }
                let mut pinned =
                    || members.clone().filter(|&at| steps[at].system.pinned).for_each(run);
                share(wave.len(), &mut pinned, &|job| {
                    let at = wave[job].by_wave;
                    if !steps[at].system.pinned {
                        run(at);
                    }
                });
            }
        } else {
            let mut at = segment.start;
            while at < segment.end {
                let fused = steps[at].fused_end.filter(|_| is_worth_fusing(entities, pass.gait));
                let end = fused.unwrap_or(at + 1);
                // SAFETY: the caller's promise, and the plan has fused these steps.
                if fused.is_none() || !unsafe { self.try_fused(at..end, pass) } {
                    (at..end).for_each(run);
                }
                at = end;
            }
        }
        if pass.gait == ExecutionMode::Measured {
            let spreads = segment.clone().any(|at| self.paces[at].may_spread(&steps[at]));
            let threaded = spreads || self.waves(segment.clone()).any(overlaps);
            CostEstimate::settle(&mut self.paces[segment], entities, threaded);
        }
    }

    /// The places of each wave of a segment; `by_wave` gives the step for a place.
    fn waves(&self, segment: Range<usize>) -> impl Iterator<Item = &'s [Step]> + use<'s> {
        let steps = self.steps;
        steps[segment].chunk_by(|a, b| steps[a.by_wave].wave == steps[b.by_wave].wave)
    }

    fn overlap_pays(&self, wave: &[Step]) -> bool {
        overlap_pays(
            wave.iter().map(|place| (&self.steps[place.by_wave], &self.paces[place.by_wave])),
        )
    }

    /// Runs a step, if its conditions let it. Others of its wave may be running.
    unsafe fn run_step(&self, at: usize, pass: &Pass<'_>) {
        let step = &self.steps[at];
        // SAFETY: the caller's promise.
        unsafe {
            if self.observer.is_active() && self.may_run(step) {
                let run = |watch: &Sample| self.run_watched(at, pass, Some(watch));
                return self.observer.watch(at, step, pass.subject, &run);
            }
            self.run_watched(at, pass, None);
        }
    }

    unsafe fn run_watched(&self, at: usize, pass: &Pass<'_>, watch: Option<&Sample>) {
        let (step, pace, subject) = (&self.steps[at], &self.paces[at], pass.subject);
        let fail = |found| pass.fail(at, 0, Some(found));
        // SAFETY: the caller's promise.
        let call = || unsafe { self.call(at, pass, watch) };
        if step.is_simple() {
            return call();
        }
        let (progress, is_open) = &self.progress[at];
        is_open.store(false, Relaxed);
        if !self.may_run(step) {
            return pace.set_cost(0.0);
        }
        // An exclusive system may have swapped the world since the tick began.
        // SAFETY: no step that writes the core is running.
        if let Err(error) = self.check_world(unsafe { &*subject.core }) {
            return fail(Box::new(Failure { error: Box::new(error), entity: None }));
        }
        let mut run = || match step.system.test {
            Some(test) => {
                // SAFETY: the caller's promise.
                let answer = unsafe { test(subject.state_of(step), subject.core) };
                is_open.store(Some(answer) == step.opens_on, Relaxed);
            }
            None => call(),
        };
        // Only a step that goes through `call` is measured there, and recorded.
        let bypasses_call = step.system.test.is_some() || step.stepwise.is_some();
        if bypasses_call {
            pace.set_cost(0.0);
        }
        #[cfg(debug_assertions)]
        // SAFETY: such a step isn't exclusive, so the core is only read.
        let _record = bypasses_call
            .then(|| self.records.enter(step.system, unsafe { &(*subject.core).storage }));
        // SAFETY: the caller's promise.
        progress.with(|progress| unsafe {
            progress.run(step, subject, self.deadline, &mut run, &fail)
        });
        if let Some(watch) = watch.filter(|_| step.stepwise.is_some()) {
            watch.set_entities(progress.with(|progress| progress.visited));
        }
    }

    /// Calls a step's system, spread over threads if that pays.
    unsafe fn call(&self, at: usize, pass: &Pass<'_>, watch: Option<&Sample>) {
        let (step, pace, subject) = (&self.steps[at], &self.paces[at], &pass.subject);
        if let Some(watch) = watch {
            // SAFETY: this step hasn't started, and no other that writes the core is running.
            watch.count_entities(step, unsafe { &*subject.core });
        }
        let spreads = pass.uses_threads(|| pace.may_spread(step));
        if spreads && step.system.spreading.is_some() {
            // SAFETY: the caller's promise.
            return unsafe {
                self.run_in_pieces(at..at + 1, pass, watch.map(core::slice::from_ref))
            };
        }
        // SAFETY: the caller's promise.
        let run = || pass.fail(at, 0, unsafe { self.run_whole(step, *subject) });
        if pass.gait == ExecutionMode::Measured { pace.set_cost(timed(run)) } else { run() }
    }

    #[inline(always)]
    unsafe fn run_whole(&self, step: &Step, subject: Subject) -> Option<Box<Failure>> {
        #[cfg(debug_assertions)]
        // SAFETY: this step hasn't started, and no other that writes the core is running.
        let _record = self.records.enter(step.system, unsafe { &(*subject.core).storage });
        // SAFETY: the caller's promise.
        unsafe {
            let run = step.system.run[usize::from((*subject.core).settings.tuned())];
            run(subject.state_of(step), subject.core, &step.whole)
        }
    }
}
