//! Containers that know nothing of components.

#![forbid(unsafe_code)]

mod borrow_log;
mod capacity;
mod channel;
mod dirty;
mod graph;
mod groups;
mod lanes;
mod paged;
mod states;
mod walk;

pub use borrow_log::BorrowLog;
pub(crate) use capacity::{allocated, is_oversized};
pub use channel::{Channel, Position, Readers, Subscription};
pub use dirty::Dirty;
pub use graph::{End, Graph, Ring};
pub use groups::ValueIndex;
pub(crate) use lanes::set_bits;
pub use lanes::{BLOCK, first_if_consecutive, lanes_between, lanes_where};
pub use paged::Paged;
pub use states::States;
