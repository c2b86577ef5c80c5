//! What a schedule remembers for a step that watches changes or has a budget.

use alloc::vec::Vec;

use super::backlog::Backlog;
use crate::collections::is_oversized;
use crate::entity::Entity;
use crate::error::Error;
use crate::progress::{Report, StepProgress, WorldPhase};
use crate::raw::{BoundPlan, BoundStep, Failed, IdleStorage, Step, for_each_watched};
use crate::time::Allowance;

#[derive(Default)]
pub struct StepState {
    /// Each component that the step watches, and the last stamp that the step saw.
    pub watched: Vec<(usize, u64)>,
    /// Memory for the list of entities with a change to any watched component.
    all_changed: Vec<u32>,
    pub backlog: Backlog,
}

clone_by_field!(StepState { watched, all_changed, backlog });

impl StepState {
    pub fn new(step: &Step) -> Self {
        let mut watched = Vec::new();
        for_each_watched(step.system().access(), &mut |component| {
            if !watched.contains(&(component, 0)) {
                watched.push((component, 0));
            }
        });
        Self { watched, ..Self::default() }
    }

    /// Readies the step for a run. Returns an error if a reader has missed some items.
    pub fn begin(&mut self, step: &mut BoundStep<'_>, allowance: Allowance) -> Option<Error> {
        if is_oversized(self.all_changed.capacity(), step.world().storage().slots().live()) {
            self.all_changed = Vec::new();
        }
        let mut report = Report::default();
        step.begin(&self.watched, &mut self.all_changed, allowance, &mut report);
        report.missed
    }

    pub fn end(&mut self, step: &mut BoundStep<'_>) {
        step.end(&mut self.watched);
    }

    /// Visits the entities that have waited longest, until the budget is spent. Returns their
    /// number.
    pub fn visit_backlog(
        &mut self,
        step: &mut BoundStep<'_>,
        mut allowance: Allowance,
        fail: &dyn Fn(Failed),
    ) -> usize {
        // A change is listed only once, so a changed entity joins the queue at once. Any other
        // entity can wait for the next round.
        if step.step().system().access().watches(false) || self.backlog.first().is_none() {
            let slots = step.world().storage().slots();
            step.for_each_match(0, &mut |index| self.backlog.offer(slots.handle(index)));
            self.backlog.prune(slots);
        }
        let mut visited = 0;
        while let Some(entity) = self.backlog.first() {
            let found = step.find(entity);
            if found.as_ref().is_some_and(|it| !allowance.spend(&it.world().state().timeline)) {
                break;
            }
            self.backlog.pop();
            if let Some(found) = found {
                visited += 1;
                fail(found.call());
            }
        }
        visited
    }

    /// Whether the step at `at` has a backlog, or anything to read.
    pub fn has_work(&self, plan: &mut BoundPlan<'_>, at: usize) -> bool {
        let mut report = Report::default();
        plan.run_phase(at..at + 1, WorldPhase::Poll, &mut report);
        let has_changes =
            |&(component, seen): &(usize, u64)| plan.idle().has_changes_after(component, seen);
        report.has_work || self.backlog.first().is_some() || self.watched.iter().any(has_changes)
    }

    /// Resumes from a save, leaving out whatever doesn't fit the world.
    pub fn resume(&mut self, saved: &StepProgress, storage: IdleStorage<'_>) {
        for (component, seen) in &mut self.watched {
            let saved = saved.watched.iter().find(|(other, _)| other == component);
            *seen = saved.map_or(0, |&(_, stamp)| stamp.min(storage.journal(*component).now()));
        }
        // A dead entity stays in the queue, as it would have without the save.
        let is_possible = |entity: &&Entity| (entity.index() as usize) < storage.slots().count();
        saved.backlog.iter().filter(is_possible).for_each(|&entity| self.backlog.offer(entity));
    }
}
