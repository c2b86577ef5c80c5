//! The parameters of systems that are written in safe code, and what a system may return.

#![forbid(unsafe_code)]

mod any_command;
mod changes;
mod commands;
mod events;
mod link_changes;
mod links;
mod lookups;
mod outcome;
mod received;
mod reduce;
mod resource_changes;
mod restored;
mod values;

pub use any_command::Commands;
pub use changes::{Change, Changes};
pub(crate) use commands::CommandSender;
pub use commands::{CommandQueue, Despawn, Insert, Remove, Spawn, SpawnDetached, Toggle};
pub use events::{EventReader, EventWriter};
pub use link_changes::{LinkChange, LinkChanges};
pub use links::Link;
pub use outcome::{AsDebug, AsDisplay, AsError, AsOutcome, AsValue, Listable, Outcome, Returned};
pub use received::Received;
pub use reduce::{Combine, Reduce};
pub use resource_changes::ResChanged;
pub use restored::Restored;
pub use values::{In, Local};
