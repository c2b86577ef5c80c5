//! Running a system with no schedule.

#![allow(unsafe_code)]

mod call;

pub use call::{Callable, CallableIn};

use crate::error::{Error, Skipped};
use crate::meta::emit_error;
use crate::raw::{Schema, World};
use crate::schedule::checks::check_systems;
use crate::schedule::executor::Executor;
use crate::schedule::list::{Node, SystemIn};
use crate::schedule::plan::{Scope, Step, close_segment, flatten};
use crate::schedule::state_tree::StateOf;
use crate::schedule::subject::Subject;

impl<S: Schema> World<S> {
    /// Runs one system or group now, with fresh state, and applies its commands. Its `after`
    /// and `before` play no part. It reads the events that are still kept, and to it every
    /// tracked component is new.
    ///
    /// # Errors
    ///
    /// The first that it returns. For commands that can't be carried out, see
    /// [`skipped`](Self::skipped).
    pub fn run<T: SystemIn<S>>(&mut self) -> Result<(), Error> {
        const { emit_error(&check_systems(T::NODE, S::RULES)) };
        let mut state = StateOf::<T>::default();
        // SAFETY: `SystemIn` vouches for the node, which was just checked.
        unsafe { run_in_order(T::NODE, Subject::new(self, &mut state)) }
    }

    /// The commands and events that could not be carried out, of the last system that was run
    /// with no schedule.
    pub fn skipped(&self) -> &[Skipped] {
        &self.core.state.skipped
    }
}

/// # Safety
///
/// As for [`Executor::run_stage`], but each system need only pass `check_system`.
unsafe fn run_in_order(node: &'static Node, subject: Subject) -> Result<(), Error> {
    let mut steps = alloc::vec![Step::BLANK; node.len];
    flatten(node, 0, Scope::OUTERMOST, &mut steps, &mut 0);
    let mut start = 0;
    while start < steps.len() {
        start = close_segment(&mut steps, start);
    }
    let mut executor = Executor::new(&steps);
    // SAFETY: the caller's promise; each step has a wave of its own, so none overlap.
    unsafe {
        if steps.iter().any(Step::is_timed) {
            (*subject.core).state.timeline.start();
        }
        executor.attach(subject)?;
        let result = executor.run_stage(0..steps.len(), subject);
        (*subject.core).state.skipped = core::mem::take(&mut executor.report.skipped);
        result
    }
}
