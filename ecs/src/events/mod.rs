//! Events: values that systems, timers and other threads send, and each reader sees once.
//!
//! A world keeps the events of one type, with their timers and inboxes, in a hidden resource.
//! So the checks and the plan treat them as they do any other.

#[cfg(feature = "std")]
mod inbox;
mod outside;
mod owners;
mod queue;
#[cfg(feature = "serde")]
mod saving;
mod timers;

#[cfg(feature = "std")]
pub use inbox::{Bell, Inbox, InboxError};
pub use outside::{EventCursor, Unread};
pub use queue::{Event, Events, HasEvent};
#[cfg(feature = "serde")]
pub use saving::{Restocking, disowning_timer_ids};
pub use timers::{Delay, TimerId, Timers};
