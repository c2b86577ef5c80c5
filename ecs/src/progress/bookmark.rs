//! How far a schedule has got, in a form that outlives the schedule. A world keeps these records
//! so that a save can carry them. Members are known by their indices.

use alloc::string::String;
use alloc::vec::Vec;

use super::stage_timer::StageTimer;
use crate::collections::Subscription;
use crate::entity::Entity;

/// Whether any world can have a [`ScheduleProgress`]. If not, no code for resuming is built.
pub const HAS_BOOKMARKS: bool = cfg!(feature = "serde");

#[derive(Clone, Debug)]
pub struct ScheduleProgress {
    pub schedule: String,
    pub stages: Vec<(String, StageTimer)>,
    /// A record for each system that has readers or a budget, in the order of the list.
    pub steps: Vec<StepProgress>,
    /// Whether the record came from a save. Otherwise the schedule that wrote it is up to date.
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

/// The state of a reader of events or changes.
#[derive(Clone, Debug)]
pub struct ReaderProgress {
    pub source: ReaderSource,
    pub subscription: Option<Subscription>,
    pub changes: PendingChanges,
}

/// The index of an event among the resources, of a tracked component, or of a tracked resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReaderSource {
    Event(usize),
    Component(usize),
    Resource(usize),
}

/// What a `Changes` has queued and delivered. It is empty for an `EventReader`.
#[derive(Clone, Debug, Default)]
pub struct PendingChanges {
    /// The stamp up to which writes have been queued, or a resource's count of writes when it was seen.
    pub queued_until: u64,
    pub queue: Vec<QueuedChange>,
    /// The additions that have been delivered, each as an entity's index and its stamp of addition.
    pub delivered: Vec<(u32, u64)>,
}

/// A change that a `Changes` has yet to deliver.
#[derive(Clone, Copy, Debug)]
pub enum QueuedChange {
    /// The reader's next removal in the component's channel.
    Removal,
    /// A write to the value that the entity at `index` got at the stamp `added`.
    Write { index: u32, added: u64 },
}
