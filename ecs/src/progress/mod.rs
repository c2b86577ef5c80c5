//! Plain records of what has changed and of how far schedules have got, which worlds keep and saves carry.

#![forbid(unsafe_code)]

mod bookmark;
mod budget;
mod counters;
mod epoch;
mod journal;
mod report;
mod stage_timer;
mod state_value;
mod world_state;

pub use bookmark::{
    HAS_BOOKMARKS, PendingChanges, QueuedChange, ReaderProgress, ReaderSource, ScheduleProgress,
    StepProgress,
};
pub use budget::{Budget, budget};
pub use counters::{Counters, CurrentRun};
pub use epoch::ScheduleToken;
pub use journal::{Journal, Removal, Stamps};
pub use report::{CommandOrder, Lead, PassOver, Report, WorldPhase};
pub use stage_timer::{Rate, StageTimer, StateTrigger, every, fixed, period};
pub use state_value::{ANY_VALUE, StateValue, state_value};
pub use world_state::WorldState;
