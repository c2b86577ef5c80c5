//! The part of a world that no invariant of the storage depends on.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::bookmark::ScheduleProgress;
use super::counters::Counters;
use super::epoch::WorldEpoch;
use crate::entity::Entity;
use crate::error::{Error, Skipped};
use crate::time::Timeline;

/// A world's clock, and what schedules leave in the world between their runs.
#[derive(Default)]
pub struct WorldState {
    pub timeline: Timeline,
    pub epoch: WorldEpoch,
    pub counters: Counters,
    /// The handles from `World::reserve` that have yet to be spawned or released.
    pub reserved: BTreeSet<Entity>,
    /// The progress of schedules, recorded for a save or loaded from one.
    pub bookmarks: Vec<ScheduleProgress>,
    /// Wakes a waiting `Pacer`. It is made with the world's first inbox.
    #[cfg(feature = "std")]
    pub notifier: Option<alloc::sync::Arc<crate::events::Notifier>>,
    /// The commands that were skipped by the last system that ran with no schedule.
    pub skipped: Vec<Skipped>,
    /// The first error of an observer that hasn't been reported.
    pub observer_error: Option<Error>,
}
