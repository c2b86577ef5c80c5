//! Passing over the events and changes that expire, for readers that are held back.
//!
//! A reader passes over what it would have read at its place in the list. That alone would give an
//! event to both sides of a change of state, if it is sent after the turn of a reader that is out of
//! its state, and before the turn of one that is in its state. So each tick ends with a *handover*,
//! in which readers of the first kind follow those of the second.

use core::ops::Range;

use super::executor::Executor;
use crate::progress::{PassOver, Report, WorldPhase};
use crate::raw::{BoundPlan, BoundStep, Step};

/// The positions of those of these steps that have a reader which expires.
fn expiring(steps: &[Step], range: Range<usize>) -> impl Iterator<Item = usize> {
    range.filter(|&at| steps[at].system().flags().expires)
}

impl Executor {
    /// Takes the turn of a step that is held back. Other steps of the same wave may be running.
    pub(super) fn pass_over(&self, step: &mut BoundStep<'_>) {
        if step.step().system().flags().expires && self.is_attached_to(step.world()) {
            let state = self.step_state(step.position());
            state.with(|state| state.pass_over(step, PassOver::Turn, &mut Report::default()));
        }
    }

    /// Takes the turn of a stage that its state or its switch holds back.
    pub(super) fn pass_over_stage(&self, mut plan: BoundPlan<'_>, stage: Range<usize>) {
        expiring(plan.steps(), stage).for_each(|at| self.pass_over(&mut plan.step(at)));
    }

    /// In a stage that doesn't run in this tick, takes the turns of the entries that are out of their states.
    pub(super) fn pass_over_entries(&self, mut plan: BoundPlan<'_>, stage: Range<usize>) {
        for at in expiring(plan.steps(), stage) {
            if self.step_state(at).with(|state| state.state_holds) == Some(false) {
                self.pass_over(&mut plan.step(at));
            }
        }
    }

    /// Notes, for the handover, which of a stage's readers spend this tick in their states. `holds`
    /// is for the stage's own state, and `may_run` says that the stage is neither off nor spent.
    pub(super) fn note_states(
        &mut self,
        steps: &[Step],
        stage: Range<usize>,
        holds: Option<bool>,
        may_run: bool,
    ) {
        self.owes_handover = true;
        for at in expiring(steps, stage) {
            let guards = core::iter::successors(steps[at].guard(), |&guard| steps[guard].guard());
            let own = guards.filter_map(|guard| {
                let answer = || self.step_state(guard).with(|state| state.state_holds);
                steps[guard].tests_state().then(answer)?
            });
            let holds = own.chain(holds).reduce(|all, one| all && one);
            self.step_state(at).with(|state| state.state_holds = holds.filter(|_| may_run));
        }
    }

    /// Has the readers that were out of their states follow those that were in theirs.
    pub(super) fn hand_over(&mut self, mut plan: BoundPlan<'_>) {
        if !core::mem::take(&mut self.owes_handover) || !self.is_attached_to(plan.world()) {
            return;
        }
        let (steps, report) = (plan.steps(), &mut self.report);
        report.leads.clear();
        for at in expiring(steps, 0..steps.len()) {
            let lead = self.steps[at].0.with(|it| it.state_holds?.then_some(it.system));
            if let Some(system) = lead {
                plan.run_phase(at..at + 1, WorldPhase::Lead(system), report);
            }
        }
        for at in expiring(steps, 0..steps.len()) {
            self.steps[at].0.with(|state| {
                if state.state_holds == Some(false) && !report.leads.is_empty() {
                    state.pass_over(&mut plan.step(at), PassOver::Follow(state.system), report);
                }
            });
        }
    }
}
