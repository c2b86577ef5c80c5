//! Recording a schedule's progress in its world, and going on from such a record.

use alloc::vec::Vec;
use core::mem;

use super::tick::Schedule;
use crate::error::Error;
use crate::progress::{Report, ScheduleProgress, StepProgress, WorldPhase};
use crate::raw::{Plan, World};

impl<P: Plan> Schedule<P> {
    /// Leaves a record of how far the schedule has got in the world, in place of any earlier one.
    pub(crate) fn leave_bookmark(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.take_bookmark(world);
        self.attach(world)?;
        let ((executor, mut plan), mut steps) = (self.bind(world), Vec::new());
        for (at, system) in Self::tied_steps() {
            let mut report = Report::default();
            plan.run_phase(at..at + 1, WorldPhase::Record, &mut report);
            let progress = executor.step_state(at).with(|state| state.record());
            steps.push(StepProgress { system: system.into(), readers: report.readers, ..progress });
        }
        let stages =
            P::STAGE_NAMES.iter().map(|&name| name.into()).zip(self.stages.clone()).collect();
        let bookmark =
            ScheduleProgress { schedule: P::NAME.into(), stages, steps, is_loaded: false };
        world.state_mut().bookmarks.push(bookmark);
        Ok(())
    }

    /// Takes this schedule's record out of the world, and goes on from it if it came from a save.
    #[cold]
    pub(super) fn take_bookmark(&mut self, world: &mut World<P::Schema>) {
        let own = world.state_mut().bookmarks.extract_if(.., |it| it.schedule == P::NAME);
        let Some(mut bookmark) = own.last().filter(|bookmark| bookmark.is_loaded) else { return };
        for (name, timer) in P::STAGE_NAMES.iter().zip(&mut self.stages) {
            let saved = bookmark.stages.iter().find(|(saved, _)| saved == name);
            *timer = saved.map(|(_, saved)| saved.clone()).unwrap_or_default();
        }
        if Self::tied_steps().next().is_none() {
            return;
        }
        let (executor, mut plan) = self.bind(world);
        executor.start_afresh(plan.reborrow());
        for (at, system) in Self::tied_steps() {
            let Some(saved) = bookmark.steps.iter().position(|saved| saved.system == system) else {
                continue;
            };
            let mut saved = bookmark.steps.remove(saved);
            let mut report = Report { readers: mem::take(&mut saved.readers), ..Report::default() };
            plan.run_phase(at..at + 1, WorldPhase::Resume, &mut report);
            executor.step_state(at).with(|state| state.resume(&saved, plan.idle()));
        }
    }

    /// The position and the name of each step that has progress to record.
    fn tied_steps() -> impl Iterator<Item = (usize, &'static str)> {
        let steps = P::STEPS.iter().enumerate().filter(|(_, step)| step.is_tied_to_world());
        steps.map(|(at, step)| (at, step.system().declaration().name))
    }
}
