//! Plain records of what has changed and of how far schedules have got, which worlds keep and saves carry.

#![forbid(unsafe_code)]

mod bookmark;
mod budget;
mod epoch;
mod journal;
mod report;
mod run_counts;
mod stage_timer;
mod state_value;
mod world_state;

pub use bookmark::{
    HAS_BOOKMARKS, PendingChanges, QueuedChange, ReaderProgress, ReaderSource, ScheduleProgress,
    StepProgress,
};
pub use budget::{Budget, budget};
pub use epoch::ScheduleToken;
pub use journal::{Journal, Removal, Stamps};
pub use report::{CommandOrder, Lead, PassOver, Report, WorldPhase};
pub use run_counts::{CurrentRun, RunsBySystem};
pub use stage_timer::{Rate, StageTimer, StateTrigger, every, fixed, period};
pub use state_value::{ANY_VALUE, StateValue, state_value};
pub use world_state::WorldState;
