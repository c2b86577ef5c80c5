//! A schedule's progress, to and from a save.

#![allow(unsafe_code)]

use alloc::vec::Vec;

use super::runner::{Plan, Schedule};
use super::subject::Subject;
use crate::error::Error;
use crate::raw::World;
use crate::save::{Bookmark, StepMark};
use crate::system::{Phase, Report};

impl<P: Plan> Schedule<P> {
    /// Notes in the world how far this schedule has got, so that a save of it in any form carries
    /// that. Call it before each save: the note lasts until the schedule next runs.
    ///
    /// A schedule of this name then goes on from there in its first run on the loaded world. Its
    /// once-only stages and `Added` don't fire again, and its readers and budgets keep their
    /// places. Stages and systems are matched by name, and new ones start afresh. `Local`s are
    /// not saved; keep what must last in a resource.
    ///
    /// # Errors
    ///
    /// [`Error::OtherWorld`], if the schedule belongs to another world.
    pub fn record_progress(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.take_bookmark(world);
        self.attach(world)?;
        let (subject, mut steps) = (Subject::new(world, &mut self.state), Vec::new());
        for (at, step) in P::STEPS.iter().enumerate().filter(|(_, step)| step.keeps_a_place()) {
            let mut report = Report::default();
            // SAFETY: `Plan` vouches for the step, and both borrows are mutable.
            unsafe { subject.take_turn(step, Phase::Record, &mut report) };
            let mark = self.executor.with_progress(at, |progress| progress.mark());
            steps.push(StepMark {
                system: step.system.declaration.name.into(),
                readers: report.marks,
                ..mark
            });
        }
        let stages =
            P::STAGE_NAMES.iter().map(|&name| name.into()).zip(self.stages.clone()).collect();
        world.core.state.bookmarks.push(Bookmark {
            schedule: P::NAME.into(),
            stages,
            steps,
            is_loaded: false,
        });
        Ok(())
    }

    /// Takes this schedule's bookmark out of the world, and goes on from it if it was loaded.
    #[cold]
    pub(super) fn take_bookmark(&mut self, world: &mut World<P::Schema>) {
        let own =
            world.core.state.bookmarks.extract_if(.., |bookmark| bookmark.schedule == P::NAME);
        let Some(mut bookmark) = own.last().filter(|bookmark| bookmark.is_loaded) else { return };
        for (name, clockwork) in P::STAGE_NAMES.iter().zip(&mut self.stages) {
            let saved = bookmark.stages.iter().find(|(saved, _)| saved == name);
            *clockwork = saved.map(|(_, saved)| saved.clone()).unwrap_or_default();
        }
        if !P::STEPS.iter().any(super::Step::keeps_a_place) {
            return;
        }
        // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
        unsafe { self.executor.start_afresh(Subject::new(world, &mut self.state)) };
        for (at, step) in P::STEPS.iter().enumerate().filter(|(_, step)| step.keeps_a_place()) {
            let name = step.system.declaration.name;
            let Some(saved) = bookmark.steps.iter().position(|saved| saved.system == name) else {
                continue;
            };
            let mut mark = bookmark.steps.remove(saved);
            let mut report =
                Report { marks: core::mem::take(&mut mark.readers), ..Report::default() };
            let subject = Subject::new(world, &mut self.state);
            // SAFETY: as above.
            unsafe { subject.take_turn(step, Phase::Resume, &mut report) };
            self.executor.with_progress(at, |progress| progress.resume(&mark, world.idle()));
        }
    }
}
