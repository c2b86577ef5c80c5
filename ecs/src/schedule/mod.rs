//! Schedules: a list of systems, checked and planned at compile time, and its execution.

mod budget;
mod checks;
mod direct;
mod executor;
mod list;
mod pace;
#[cfg(feature = "std")]
mod pacer;
mod plan;
mod progress;
#[cfg(debug_assertions)]
mod records;
mod runner;
mod subject;
mod timing;

pub use budget::{Budget, budget};
pub use checks::{check_entry, check_members};
pub use list::{Entry, Host, Instance, Manner, Node, Order, System, SystemIn, Target};
#[cfg(feature = "std")]
pub use pacer::Pacer;
pub use plan::{Step, count_members, count_steps, plan};
pub use runner::{Plan, Schedule, Stage, StageInfo};
pub use timing::{Edge, Rate, every, fixed};
