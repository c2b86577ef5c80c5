//! Schedules: a list of systems, checked and planned at compile time, and its execution.

#![forbid(unsafe_code)]

mod backlog;
mod bookmark;
mod checks;
mod conditions;
mod cost;
mod executor;
mod expiry;
mod fixed_time;
mod fusion;
mod instruments;
mod on_demand;
#[cfg(feature = "std")]
mod pacer;
mod prefetch;
mod segment_run;
mod spans;
mod step_state;
mod tick;

pub use checks::{check_entry, check_members};
pub use conditions::{StatePattern, in_state, on_event, resource_changed};
pub use instruments::{Profiler, StepTotals};
pub use tick::{AbandonOnDrop, Schedule, Stage};

#[cfg(feature = "std")]
pub use pacer::Pacer;
