//! What a schedule runs on. The contract of each `unsafe fn` is the executor's.

#![allow(unsafe_code)]

use super::plan::Step;
use crate::raw::{Core, Schema, World};
use crate::system::{Phase, Report};

/// A world and the state of a schedule's systems.
#[derive(Clone, Copy)]
pub struct Subject {
    pub core: *mut Core,
    pub state: *mut u8,
}

// SAFETY: states and components are `Send`, as are the resources of a step that isn't pinned,
// and the plan never lets two threads reach one value unless both only read it.
unsafe impl Sync for Subject {}

impl Subject {
    pub fn new<S: Schema, T>(world: &mut World<S>, state: &mut T) -> Self {
        Self { core: core::ptr::from_mut(world).cast(), state: core::ptr::from_mut(state).cast() }
    }

    pub fn state_of(self, step: &Step) -> *mut u8 {
        self.state.wrapping_add(step.offset)
    }

    /// Takes a step's parameters through a phase, for which the caller has enough of the world.
    #[inline]
    pub unsafe fn take_turn(self, step: &Step, phase: Phase, report: &mut Report) {
        if let Some(apply) = step.system.apply {
            // SAFETY: the caller's promise.
            unsafe {
                apply(self.state_of(step), self.core, step.system.declaration.name, phase, report)
            };
        }
    }

    pub unsafe fn take_turns(self, steps: &[Step], phase: Phase, report: &mut Report) {
        // SAFETY: the caller's promise.
        steps.iter().for_each(|step| unsafe { self.take_turn(step, phase, report) });
    }
}

/// Drops the commands of a stage that panics, so that none is ever applied to another world.
pub struct DropCommands<'s>(pub &'s [Step], pub Subject);

impl Drop for DropCommands<'_> {
    fn drop(&mut self) {
        // SAFETY: the promise of `run_stage` still holds, and its threads have all stopped.
        unsafe { self.1.take_turns(self.0, Phase::Discard, &mut Report::default()) }
    }
}
