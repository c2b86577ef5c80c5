//! Resuming a schedule from the progress that its world holds. `save/bookmark.rs` records progress.

use core::mem;

use super::tick::Schedule;
use crate::progress::{Report, WorldPhase};
use crate::raw::{Plan, World};

impl<P: Plan> Schedule<P> {
    /// Takes this schedule's record out of the world, and resumes from a record that came from a save.
    #[cold]
    pub(crate) fn take_bookmark(&mut self, world: &mut World<P::Schema>) {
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
    pub(crate) fn tied_steps() -> impl Iterator<Item = (usize, &'static str)> {
        let steps = P::STEPS.iter().enumerate().filter(|(_, step)| step.is_tied_to_world());
        steps.map(|(at, step)| (at, step.system().declaration().name))
    }
}
