//! Schedules: a list of systems, checked and planned at compile time, and its execution.

mod checks;
mod executor;
mod list;
mod pace;
mod plan;
#[cfg(debug_assertions)]
mod records;
mod runner;

pub use checks::{check_entry, check_members};
pub use list::{Entry, Host, Instance, Node, Order, System, SystemIn, Target};
pub use plan::{Step, count_members, count_steps, plan};
pub use runner::{Plan, Schedule, Stage};
