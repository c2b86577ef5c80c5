//! Running a step that has more to it than a call: a condition or a guard, a budget, events,
//! or changes to watch. The contract of each `unsafe fn` is the executor's.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::time::Duration;

use super::budget::Backlog;
use super::plan::Step;
use super::subject::Subject;
use crate::collections::is_oversized;
use crate::meta::{Access, Mode};
use crate::raw::{Storage, holds};
#[cfg(feature = "serde")]
use crate::save::{MemberRef, StepMark};
use crate::system::{Failure, Phase, Report, Stepwise};
use crate::time::Allowance;

/// How far one step has got.
#[derive(Default)]
pub struct Progress {
    /// Each component that it watches, and the last stamp that it saw.
    watched: Vec<(usize, u64)>,
    all_changed: Vec<u32>,
    backlog: Backlog,
    /// How many entities its last run took from that, for the profile.
    pub visited: usize,
}

clone_by_field!(Progress { watched, all_changed, backlog, visited });

impl Progress {
    pub fn new(step: &Step) -> Self {
        let mut progress = Self::default();
        if step.system.nature.watches {
            progress.watch(step.system.access);
        }
        progress
    }

    fn watch(&mut self, access: &Access) {
        access.children().iter().for_each(|child| self.watch(child));
        if let Access::Component { member, mode: Mode::Watch, .. } = access
            && !self.watched.contains(&(member.index(), 0))
        {
            self.watched.push((member.index(), 0));
        }
    }

    /// Readies the step's parameters, has it run, and lets them finish. `run` runs it whole.
    pub unsafe fn run(
        &mut self,
        step: &Step,
        subject: Subject,
        deadline: Option<Duration>,
        run: &mut dyn FnMut(),
        fail: &dyn Fn(Box<Failure>),
    ) {
        // SAFETY: no step that writes the core is running.
        let core = unsafe { &*subject.core };
        let allowance = step.budget.map_or(Allowance::UNLIMITED, |budget| {
            budget.allowance(&core.state.timeline, deadline)
        });
        // SAFETY: the caller's promise.
        unsafe { self.open(&core.storage) };
        // A for-each system's budget counts its rows, and not what it reads for each.
        let for_readers = if step.stepwise.is_some() { Allowance::UNLIMITED } else { allowance };
        let mut report = Report::default();
        // SAFETY: the caller's promise.
        unsafe { subject.take_turn(step, Phase::Begin(for_readers), &mut report) };
        if let Some(missed) = report.missed.take() {
            fail(Box::new(Failure { error: Box::new(missed), entity: None }));
        }
        match step.stepwise {
            // SAFETY: the caller's promise.
            Some(stepwise) => unsafe { self.work_off(step, stepwise, subject, allowance, fail) },
            None => run(),
        }
        // SAFETY: the caller's promise.
        unsafe { subject.take_turn(step, Phase::End, &mut report) };
        for (component, seen) in &mut self.watched {
            // SAFETY: a watcher isn't exclusive, and still has the journal to itself.
            unsafe {
                let tracker = (*subject.core).storage.stores[*component].tracker();
                // What is marked now, it wrote itself.
                *seen = (*tracker.journal.get()).catch_up(&tracker.dirty);
            }
        }
    }

    /// Lists what has changed since the step's last run, in the journals that it watches.
    unsafe fn open(&mut self, storage: &Storage) {
        if self.watched.is_empty() {
            return;
        }
        let tracker = |component: usize| storage.stores[component].tracker();
        self.all_changed.clear();
        if is_oversized(self.all_changed.capacity(), storage.slots.live()) {
            self.all_changed.shrink_to_fit();
        }
        for &(component, seen) in &self.watched {
            // SAFETY: the plan gives a watcher the journal to itself, and it hasn't started.
            let journal = unsafe { &mut *tracker(component).journal.get() };
            journal.open(&tracker(component).dirty, seen);
            self.all_changed.extend(&journal.changed);
        }
        if self.watched.len() > 1 {
            self.all_changed.sort_unstable();
            self.all_changed.dedup();
        }
        for &(component, _) in &self.watched {
            // SAFETY: as above.
            unsafe { &mut *tracker(component).journal.get() }
                .all_watched
                .clone_from(&self.all_changed);
        }
    }

    /// Visits the entities that have waited longest, until the budget is spent.
    unsafe fn work_off(
        &mut self,
        step: &Step,
        stepwise: Stepwise,
        subject: Subject,
        mut allowance: Allowance,
        fail: &dyn Fn(Box<Failure>),
    ) {
        // SAFETY: a for-each system isn't exclusive, so the core is only read.
        let core = unsafe { &*subject.core };
        let (storage, access) = (&core.storage, step.system.access);
        // A change is listed only once, so it joins the queue at once. Any other entity can
        // wait for the next round.
        if access.watches(false) || self.backlog.first().is_none() {
            (stepwise.for_each_match)(core, &mut |index| {
                self.backlog.offer(storage.slots.handle(index))
            });
            self.backlog.prune(&storage.slots);
        }
        self.visited = 0;
        while let Some(entity) = self.backlog.first() {
            let found = storage.slots.find(entity).filter(|&at| holds(access, storage, at));
            if found.is_some() && !allowance.spend(&core.state.timeline) {
                return;
            }
            self.backlog.pop();
            let Some(at) = found else { continue };
            self.visited += 1;
            // SAFETY: the caller's promise, and the entity still meets the system's condition.
            let failure = unsafe { (stepwise.run)(subject.state_of(step), subject.core, at) };
            if let Some(failure) = failure {
                fail(failure);
            }
        }
    }

    /// Whether the step has a backlog, or anything to read. No step may be running.
    pub unsafe fn has_work(&self, step: &Step, subject: Subject) -> bool {
        let mut report = Report::default();
        // SAFETY: the caller has the world to itself.
        unsafe { subject.take_turn(step, Phase::Poll, &mut report) };
        let has_changes = |&(component, seen): &(usize, u64)| {
            // SAFETY: as above.
            unsafe {
                let tracker = (*subject.core).storage.stores[component].tracker();
                (*tracker.journal.get()).has_changes_after(&tracker.dirty, seen)
            }
        };
        report.has_work || self.backlog.first().is_some() || self.watched.iter().any(has_changes)
    }
}

#[cfg(feature = "serde")]
impl Progress {
    pub fn mark(&self) -> StepMark {
        let watched =
            self.watched.iter().map(|&(index, seen)| (MemberRef::new(false, index), seen));
        StepMark {
            watched: watched.collect(),
            backlog: self.backlog.entities(),
            ..StepMark::default()
        }
    }

    /// Takes on a mark from a save, less whatever doesn't fit the world.
    pub fn resume(&mut self, mark: &StepMark, storage: crate::raw::IdleStorage<'_>) {
        for (component, seen) in &mut self.watched {
            let saved =
                mark.watched.iter().find(|(of, _)| *of == MemberRef::new(false, *component));
            let latest = storage.journal(*component).now();
            *seen = saved.map_or(0, |&(_, saved)| saved.min(latest));
        }
        // A dead entity holds its place in the queue, as it would have.
        let is_possible =
            |entity: &&crate::Entity| (entity.index() as usize) < storage.slots.slots.len();
        mark.backlog.iter().filter(is_possible).for_each(|&entity| self.backlog.offer(entity));
    }
}
