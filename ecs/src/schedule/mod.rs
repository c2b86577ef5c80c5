//! Schedules: a list of systems, checked and planned at compile time, and its execution.

#[cfg(feature = "serde")]
mod bookmark;
mod budget;
mod caller;
mod checks;
mod description;
mod direct;
mod executor;
mod function_system;
mod fusion;
mod list;
mod observer;
mod orderings;
mod pace;
#[cfg(feature = "std")]
mod pacer;
mod plan;
mod prefetch;
mod profile;
mod progress;
#[cfg(debug_assertions)]
mod records;
mod runner;
mod signature;
mod spans;
mod state_tree;
mod stepper;
mod subject;

pub use budget::{Budget, budget};
pub use caller::{Caller, StageRun};
pub use checks::{check_entry, check_members};
pub use description::{ScheduleDescription, StageDescription, SystemDescription};
pub use direct::CallableIn;
pub use function_system::{FunctionSystem, OrdersIn};
pub use list::{
    DefinitionIn, Entry, GroupKind, Instance, Node, Order, System, SystemDefinition, SystemIn,
    Target,
};
pub use orderings::{Cause, Ordering};
#[cfg(feature = "std")]
pub use pacer::Pacer;
pub use plan::{Step, count_members, count_steps, plan};
pub use profile::{KernelUsed, Profile, SystemProfile};
pub use runner::{Plan, Schedule, Stage, StageInfo};
pub use signature::{Command, Data};
pub use state_tree::{List, ListState, StateOf, StateTree, leaf_offsets};
pub use stepper::{Stepped, Stepper};
