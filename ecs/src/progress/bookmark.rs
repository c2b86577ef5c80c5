//! How far a schedule has got, in a form that outlives the schedule. A world keeps these records
//! so that a save can carry them. Members are known by their indices.

use alloc::string::String;
use alloc::vec::Vec;

use super::stage_timer::StageTimer;
use crate::collections::Subscription;
use crate::entity::Entity;

/// Whether any world can have a [`ScheduleProgress`]. If not, no code is built to handle one.
pub const HAS_BOOKMARKS: bool = cfg!(feature = "serde");

#[derive(Clone, Debug)]
pub struct ScheduleProgress {
    pub schedule: String,
    pub stages: Vec<(String, StageTimer)>,
    /// For each system that has readers or a budget, in the order of the list.
    pub steps: Vec<StepProgress>,
    /// Whether the record came from a save. Otherwise the schedule wrote it, and is up to date.
    pub is_loaded: bool,
}

#[derive(Clone, Debug)]
pub struct StepProgress {
    pub system: String,
    /// Each component that the system watches, with the last stamp that the system saw.
    pub watched: Vec<(usize, u64)>,
    /// The entities that the system's budget has yet to reach.
    pub backlog: Vec<Entity>,
    pub readers: Vec<ReaderProgress>,
}

/// The state of an `EventReader` or a `Changes`.
#[derive(Clone, Debug)]
pub struct ReaderProgress {
    pub source: ReaderSource,
    pub subscription: Option<Subscription>,
    pub changes: PendingChanges,
}

/// The index of an event among the resources, or of a tracked component.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReaderSource {
    Event(usize),
    Component(usize),
}

/// What a `Changes` has queued and delivered. It is empty for an `EventReader`.
#[derive(Clone, Debug, Default)]
pub struct PendingChanges {
    /// The stamp up to which writes have been queued.
    pub queued_until: u64,
    /// Each undelivered write, as an entity's index and its stamp of addition. `None` is a removal.
    pub queue: Vec<Option<(u32, u64)>>,
    /// The additions that have been delivered, in the same form.
    pub delivered: Vec<(u32, u64)>,
}
