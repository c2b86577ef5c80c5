//! Running the steps of a plan.
//!
//! Every `unsafe fn` here has one contract. The steps were planned and checked for the
//! world's schema, and the state is theirs. The caller has both the world and the state to
//! itself, and is on the thread that called the schedule unless the step is not pinned.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::Step;
use super::pace::{Gait, Pace, overlap_pays};
use crate::error::{Error, SystemError};
use crate::query::ALL_BLOCKS;
use crate::system::{Failure, Skipped};
use crate::threads::{self, Exclusive, share, spread, timed};
use crate::world::{Core, Threading};

/// What a schedule keeps beside its systems' state.
pub struct Executor<'s> {
    steps: &'s [Step],
    paces: Vec<Pace>,
    pub skipped: Vec<Skipped>,
    #[cfg(debug_assertions)]
    records: super::records::Records,
}

/// A world and the state of a schedule's systems.
#[derive(Clone, Copy)]
pub struct Subject {
    pub core: *mut Core,
    pub state: *mut u8,
}

// SAFETY: states and components are `Send`, as are the resources of a step that isn't pinned,
// and the plan never lets two threads reach one value unless both only read it.
unsafe impl Sync for Subject {}

/// The first failure in the order of the list: by step, and within one by chunk.
#[derive(Default)]
struct FirstFailure(Option<((usize, usize), Box<Failure>)>);

impl FirstFailure {
    #[cold]
    fn offer(&mut self, position: (usize, usize), failure: Box<Failure>) {
        if self.0.as_ref().is_none_or(|(first, _)| position < *first) {
            self.0 = Some((position, failure));
        }
    }
}

impl<'s> Executor<'s> {
    pub fn new(steps: &'s [Step]) -> Self {
        Self {
            steps,
            paces: steps.iter().map(|_| Pace::new()).collect(),
            skipped: Vec::new(),
            #[cfg(debug_assertions)]
            records: super::records::Records::default(),
        }
    }

    /// Runs the steps of one stage, and applies their commands.
    pub unsafe fn run_stage(&mut self, stage: Range<usize>, subject: Subject) -> Result<(), Error> {
        let on_panic = DropCommands(&self.steps[stage.clone()], subject);
        let mut failure = FirstFailure::default();
        let mut start = stage.start;
        while start < stage.end {
            let Step { segment_end, segment_defers, .. } = self.steps[start];
            // SAFETY: the caller's promise.
            unsafe { self.run_segment(start..segment_end, subject, &mut failure) };
            if segment_defers {
                // SAFETY: as above, and the commands were queued for this world just now.
                unsafe { apply(&self.steps[start..segment_end], subject, Some(&mut self.skipped)) };
            }
            start = segment_end;
        }
        core::mem::forget(on_panic);
        let Some(((step, _), failure)) = failure.0 else { return Ok(()) };
        let system = self.steps[step].system.declaration.name;
        Err(Error::System {
            system,
            entity: failure.entity,
            error: SystemError(failure.error.into()),
        })
    }

    #[inline]
    unsafe fn run_segment(
        &mut self,
        segment: Range<usize>,
        subject: Subject,
        failure: &mut FirstFailure,
    ) {
        // SAFETY: no system is running.
        let core = unsafe { &*subject.core };
        let (threading, entities) = (core.settings.threading, core.storage.slots.live());
        let gait = match threading {
            _ if !threads::AVAILABLE => Gait::Alone,
            Threading::Single => Gait::Alone,
            Threading::Always => Gait::Threaded,
            Threading::Auto => Pace::gait(&mut self.paces[segment.clone()], entities),
        };
        if gait != Gait::Alone {
            // SAFETY: the caller's promise.
            return unsafe {
                self.run_threaded(segment, subject, (threading, gait, entities), failure)
            };
        }
        for (at, step) in segment.clone().zip(&self.steps[segment]) {
            // SAFETY: the caller's promise; steps run one at a time.
            if let Some(found) = unsafe { self.run_whole(step, subject) } {
                failure.offer((at, 0), found);
            }
        }
    }

    #[inline(never)]
    unsafe fn run_threaded(
        &mut self,
        segment: Range<usize>,
        subject: Subject,
        (threading, gait, entities): (Threading, Gait, usize),
        failure: &mut FirstFailure,
    ) {
        let (steps, failure) = (self.steps, Exclusive::new(failure));
        let subject = &subject;
        let run = |at: usize| {
            // SAFETY: the caller's promise. Steps overlap only within a wave, where they
            // don't conflict, and the pinned ones stay on this thread.
            unsafe { self.run_step(at, *subject, threading, gait, &failure) };
        };
        let overlaps = |wave: &[Step]| {
            wave.len() > 1 && (threading == Threading::Always || self.overlap_pays(wave))
        };
        if self.waves(segment.clone()).any(overlaps) {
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
            segment.clone().for_each(run);
        }
        if gait == Gait::Measured {
            let spreads = segment.clone().any(|at| self.paces[at].may_spread(&steps[at]));
            let threaded = spreads || self.waves(segment.clone()).any(overlaps);
            Pace::settle(&mut self.paces[segment], entities, threaded);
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

    /// Runs a step, spread over threads if that pays. Others of its wave may be running.
    unsafe fn run_step(
        &self,
        at: usize,
        subject: Subject,
        threading: Threading,
        gait: Gait,
        failure: &Exclusive<&mut FirstFailure>,
    ) {
        let (step, pace) = (&self.steps[at], &self.paces[at]);
        let report = |chunk, found: Option<Box<Failure>>| {
            if let Some(found) = found {
                failure.with(|first| first.offer((at, chunk), found));
            }
        };
        let spreads = threading == Threading::Always || pace.may_spread(step);
        let Some(spreading) = step.system.spreading.filter(|_| spreads) else {
            // SAFETY: the caller's promise.
            let run = || report(0, unsafe { self.run_whole(step, subject) });
            return if gait == Gait::Measured { pace.set_cost(timed(run)) } else { run() };
        };
        // SAFETY: a system that spreads isn't exclusive, so the core is only read.
        let core = unsafe { &*subject.core };
        #[cfg(debug_assertions)]
        let _record = self.records.enter(step.system, &core.storage);
        let run = step.system.run[usize::from(core.settings.tuned())];
        let subject = &subject;
        let state = || subject.state.wrapping_add(step.offset);
        // SAFETY: `spread` calls this while no chunk is running.
        let mut prepare = |chunks| unsafe { (spreading.prepare)(state(), chunks) };
        let cost = spread(
            threading,
            (spreading.count_blocks)(core),
            pace.cost(),
            &mut prepare,
            &|chunk, blocks| {
                // SAFETY: chunks have their own blocks and lanes, and share only what they read.
                report(chunk, unsafe { run(state(), { *subject }.core, chunk, blocks) });
            },
        );
        pace.set_cost(cost);
    }

    #[inline(always)]
    unsafe fn run_whole(&self, step: &Step, subject: Subject) -> Option<Box<Failure>> {
        #[cfg(debug_assertions)]
        // SAFETY: this step hasn't started, and no other that writes the core is running.
        let _record = self.records.enter(step.system, unsafe { &(*subject.core).storage });
        // SAFETY: the caller's promise.
        unsafe {
            let run = step.system.run[usize::from((*subject.core).settings.tuned())];
            run(subject.state.add(step.offset), subject.core, 0, ALL_BLOCKS)
        }
    }
}

/// Carries out the steps' commands in order or, with nowhere to list the skips, drops them.
unsafe fn apply(steps: &[Step], subject: Subject, mut skipped: Option<&mut Vec<Skipped>>) {
    for Step { system, offset, .. } in steps {
        if let Some(apply) = system.apply {
            let (state, name) = (subject.state.wrapping_add(*offset), system.declaration.name);
            // SAFETY: the caller's promise.
            unsafe { apply(state, subject.core, name, skipped.as_deref_mut()) };
        }
    }
}

/// Drops the commands of a stage that panics, so that none is ever applied to another world.
struct DropCommands<'s>(&'s [Step], Subject);

impl Drop for DropCommands<'_> {
    fn drop(&mut self) {
        // SAFETY: the promise of `run_stage` still holds, and its threads have all stopped.
        unsafe { apply(self.0, self.1, None) }
    }
}
