//! Looking inside a world or a schedule.
//!
//! | To see | Call |
//! |---|---|
//! | each component's fields and layout | [`World::describe`](crate::World::describe) |
//! | the world as a spreadsheet | [`World::sheet`](crate::World::sheet) |
//! | one entity in full | [`World::inspect`](crate::World::inspect) |
//! | memory by component and by table | [`World::memory`](crate::World::memory) |
//! | what each system reads, writes and commands | [`Schedule::describe`](crate::Schedule::describe) |
//! | the schedule as a picture | [`to_mermaid`](ScheduleDescription::to_mermaid), [`to_dot`](ScheduleDescription::to_dot) |
//! | what each system costs | [`Schedule::set_profiling`](crate::Schedule::set_profiling) |
//! | the world after each system | [`Stepper`] |
//! | what differs between two worlds | `World::diff`, with the feature `serde` |
//! | the tick and the system at which two runs part | `DesyncFinder`, likewise |
//! | any member by name, for a tool of your own | `AnyMember`, likewise |
//!
//! Each view is data, and displays as text. The text is for people, and may change.

#![forbid(unsafe_code)]

// These modules' functions are `#[inline]` so that only a program that calls them compiles them.
mod components;
mod csv;
mod description;
mod diagram;
mod dot;
mod entity;
pub(crate) mod facts;
mod labels;
mod memory;
mod mermaid;
mod orderings;
mod profile;
mod profiler;
mod schedule_text;
mod sheet;
mod signature;
mod stepper;
mod text_table;

#[cfg(feature = "serde")]
mod any_member;
#[cfg(feature = "serde")]
mod desync;
#[cfg(feature = "serde")]
mod diff;
#[cfg(feature = "serde")]
mod editing;
#[cfg(feature = "serde")]
mod resource_printer;
#[cfg(feature = "serde")]
mod value_text;

pub use components::{ComponentDescription, Field, Layout, SchemaDescription};
pub use entity::{ComponentView, EntityView, LinksView};
pub use memory::{ComponentMemory, Memory, TableMemory};
pub use sheet::Sheet;

pub use description::{ScheduleDescription, StageDescription, SystemDescription};
pub use orderings::{Cause, Ordering};
pub use profile::{KernelUsed, Profile, SystemProfile};
pub use signature::{Command, Data};
pub use stepper::{Stepped, Stepper};

#[cfg(feature = "serde")]
pub(crate) use resource_printer::PrintedResource;
#[cfg(feature = "serde")]
pub use {
    any_member::{AnyMember, PendingEvent},
    desync::{Desync, DesyncFinder},
    diff::{Diff, Difference, DifferenceKind},
    value_text::ValueText,
};
