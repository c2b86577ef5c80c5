//! What a schedule remembers for a step that is more than a call.

use alloc::vec::Vec;
use core::mem;

use super::backlog::Backlog;
use crate::collections::is_oversized;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{Access, mix, walk};
use crate::progress::{PassOver, Report, StepProgress, WorldPhase};
use crate::raw::{BoundPlan, BoundStep, Failed, IdleStorage, Step, for_each_watched};
use crate::time::Allowance;

#[derive(Default)]
pub struct StepState {
    /// Each component that the step watches, and the last stamp that the step saw.
    pub watched: Vec<(usize, u64)>,
    /// Memory for the list of entities with a change to any watched component.
    all_changed: Vec<u32>,
    pub backlog: Backlog,
    /// The entities that the events of this run are addressed to. One may be listed for each reader.
    targets: Vec<Entity>,
    /// Each watched component that expires, and the last stamp that the step passed over.
    expiring: Vec<(usize, u64)>,
    /// For a step with a reader that expires: an id that only the same system has.
    pub system: u64,
    /// For such a step, or for the test of an entry's state: whether the step's states held at the
    /// start of the tick. It is `None` if there are none.
    pub state_holds: Option<bool>,
}

clone_by_field!(StepState {
    watched,
    all_changed,
    backlog,
    targets,
    expiring,
    system,
    state_holds
});

impl StepState {
    pub fn new(step: &Step) -> Self {
        let mut watched = Vec::new();
        for_each_watched(step.system().access(), &mut |component| {
            if !watched.contains(&(component, 0)) {
                watched.push((component, 0));
            }
        });
        let mut state = Self { watched, ..Self::default() };
        let info = step.system();
        if let Some(stable_id) = info.stable_id() {
            state.system = mix(info.declaration().key, stable_id());
            walk(info.access(), &mut |node| match node {
                Access::Expires(member) if !member.event => {
                    state.expiring.push((member.index(), 0))
                }
                _ => {}
            });
        }
        state
    }

    /// Readies the step for a run. Returns an error if a reader has missed some items.
    pub fn begin(&mut self, step: &mut BoundStep<'_>, allowance: Allowance) -> Option<Error> {
        if is_oversized(self.all_changed.capacity(), step.world().storage().slots().live()) {
            self.all_changed = Vec::new();
        }
        self.targets.clear();
        let mut report = Report { targets: mem::take(&mut self.targets), ..Report::default() };
        step.begin(&self.watched, &mut self.all_changed, allowance, &mut report);
        self.targets = report.targets;
        report.missed
    }

    /// The stamps in `watched` stay as they are, since `Added` and `Changed` don't expire.
    pub fn pass_over(&mut self, step: &mut BoundStep<'_>, when: PassOver, report: &mut Report) {
        for (component, listed) in &mut self.expiring {
            let seen = self.watched.iter().filter(|(other, _)| other == component);
            *listed = seen.fold(*listed, |listed, &(_, seen)| listed.max(seen));
        }
        step.pass_over(&mut self.expiring, when, report);
    }

    /// Visits each target of this run's events that matches the system. Returns their number.
    pub fn visit_targets(&mut self, step: &mut BoundStep<'_>, fail: &dyn Fn(Failed)) -> usize {
        // A run that panicked may have left its targets behind.
        while self.backlog.first().is_some() {
            self.backlog.pop();
        }
        let slots = step.world().storage().slots();
        self.targets.drain(..).for_each(|target| self.backlog.offer(target));
        self.backlog.prune(slots);
        if is_oversized(self.targets.capacity(), slots.live()) {
            self.targets = Vec::new();
        }
        let mut visited = 0;
        while let Some(entity) = self.backlog.first() {
            self.backlog.pop();
            if let Some(found) = step.find_match(entity) {
                visited += 1;
                fail(found.call());
            }
        }
        visited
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
