//! Plain records of how far schedules have got, which worlds keep and saves carry.

mod bookmark;
mod budget;
mod changes;
mod epoch;
mod report;
mod stage_timer;
mod world_state;

pub use bookmark::{
    HAS_BOOKMARKS, PendingChanges, ReaderProgress, ReaderSource, ScheduleProgress, StepProgress,
};
pub use budget::{Budget, budget};
pub use changes::{Removal, Stamps};
pub use epoch::ScheduleToken;
pub use report::{CommandOrder, Report, WorldPhase};
pub use stage_timer::{Rate, StageTimer, StateTrigger, every, fixed, period};
pub use world_state::WorldState;
