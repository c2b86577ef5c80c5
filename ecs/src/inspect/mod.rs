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
//!
//! Each view is data, and displays as text. The text is for people, and may change.

#![forbid(unsafe_code)]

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

pub use components::{ComponentDescription, Field, Layout, SchemaDescription};
pub use entity::{ComponentView, EntityView, LinksView};
pub use memory::{ComponentMemory, Memory, TableMemory};
pub use sheet::Sheet;

pub use description::{ScheduleDescription, StageDescription, SystemDescription};
pub use orderings::{Cause, Ordering};
pub use profile::{KernelUsed, Profile, SystemProfile};
pub use signature::{Command, Data};
pub use stepper::{Stepped, Stepper};
