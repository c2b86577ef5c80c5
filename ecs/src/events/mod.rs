//! Events: values that systems, timers and other threads send, and each reader sees once.
//!
//! A world keeps the events of one type, with their timers and inboxes, in a hidden resource.
//! So the checks and the plan treat events as they treat any other resource.

#![forbid(unsafe_code)]

mod event;
#[cfg(feature = "std")]
mod inbox;
mod owners;
mod timers;

pub use event::{Event, Targeted};
pub use timers::{Delay, TimerId, TimerQueue, Timers};
pub(crate) use timers::{Timer, Unit};

#[cfg(feature = "std")]
pub use inbox::{Inbox, InboxError, Inboxes, Notifier};
