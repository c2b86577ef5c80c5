//! The time that each fixed stage has simulated. The world keeps it, so snapshots and saves do too.

use crate::meta::{hash_text, mix};
use crate::progress::{Rate, WorldState};
use crate::raw::Plan;

/// The simulated time of one fixed stage, in nanoseconds.
pub struct FixedTime {
    /// The stage's id among the world's counters.
    id: u64,
    step: u64,
}

impl FixedTime {
    /// `None` unless the stage at `position` is fixed.
    #[inline]
    pub fn of<P: Plan>(position: usize) -> Option<Self> {
        let Rate::Fixed { step, .. } = P::STAGES[position].rate() else { return None };
        let id = mix(const { hash_text(P::NAME) }, hash_text(P::STAGE_NAMES[position]));
        Some(Self { id, step: step.as_nanos() as u64 })
    }

    /// Makes this stage's time the one that systems see.
    pub fn show(self, world: &mut WorldState) {
        world.timeline.time.fixed_elapsed = world.counters.of(self.id);
    }

    pub fn advance(self, world: &mut WorldState) {
        let nanos = world.counters.of_mut(self.id);
        *nanos = nanos.saturating_add(self.step);
        world.timeline.time.fixed_elapsed = *nanos;
    }

    /// Takes back a step that the stage's conditions didn't let it run.
    pub fn take_back(self, world: &mut WorldState) {
        let nanos = world.counters.of_mut(self.id);
        *nanos = nanos.saturating_sub(self.step);
        world.timeline.time.fixed_elapsed = *nanos;
    }
}
