//! Running a stage on one thread, as direct calls on typed state.
//!
//! A stage's tree of states calls the [`Caller`] for each of its systems in order. Once that is
//! inlined, the tests of the constant plan fold away, and leave one call for each system. A segment
//! that needs threads, a fused pass or a profile goes to the executor's table instead.

#![allow(unsafe_code)]

use super::executor::{Executor, FirstFailure};
use super::plan::Step;
use super::runner::Plan;
use super::subject::Subject;

/// One run of a stage. Its schedule has both the world and the state to itself.
#[doc(hidden)]
pub struct StageRun<'a> {
    pub(super) executor: &'a mut Executor<'static>,
    pub(super) subject: Subject,
    pub(super) failure: &'a mut FirstFailure,
}

/// Goes through the steps of a stage, as its systems are named.
#[doc(hidden)]
pub struct Caller<'a> {
    run: StageRun<'a>,
    steps: &'static [Step],
    next: usize,
    /// Whether the current segment is called from here, and on the tuned kernel.
    is_direct: bool,
    is_tuned: bool,
}

impl<'a> Caller<'a> {
    #[inline(always)]
    pub fn new<P: Plan, const STAGE: usize>(run: StageRun<'a>) -> Self {
        let next = const { P::STAGES[STAGE].steps.start };
        Self { run, steps: P::STEPS, next, is_direct: false, is_tuned: false }
    }

    /// Runs the next step, and applies the commands that are due after it.
    ///
    /// # Safety
    ///
    /// `state` is the state of the next step's system.
    // An unoptimised build would fold nothing, and only grow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn call(&mut self, state: *mut u8) {
        let (at, step) = (self.next, &self.steps[self.next]);
        let (executor, subject) = (&mut *self.run.executor, self.run.subject);
        let system = step.system;
        self.next += 1;
        // SAFETY: the caller's promise and that of the run, which are the executor's contract.
        unsafe {
            if step.segment_end != 0 {
                self.is_direct = executor.start_segment(step, at, subject, self.run.failure);
                self.is_tuned = (*subject.core).settings.tuned();
            }
            if self.is_direct && step.is_simple() {
                #[cfg(debug_assertions)]
                let _record = executor.records.enter(system, &(*subject.core).storage);
                let failure = match self.is_tuned {
                    true => (system.run[1])(state, subject.core, &step.whole),
                    false => (system.run[0])(state, subject.core, &step.whole),
                };
                if let Some(failure) = failure {
                    self.run.failure.offer((at, 0), failure);
                }
            } else if self.is_direct {
                executor.run_alone(at, subject, self.run.failure);
            }
            if let Some(start) = step.applies_from {
                executor.apply(start..at + 1, subject);
            }
        }
    }
}
