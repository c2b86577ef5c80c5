//! Plain records of how far schedules have got, which worlds keep and saves carry.

mod epoch;
mod stage_timer;
mod world_state;

pub use epoch::ScheduleToken;
pub use stage_timer::{Rate, StageTimer, StateTrigger, every, fixed, period};
pub use world_state::WorldState;
