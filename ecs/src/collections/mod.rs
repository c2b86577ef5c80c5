//! Containers that know nothing of components.

#![forbid(unsafe_code)]

mod borrow_log;
mod capacity;
mod channel;
mod dirty;
mod graph;
mod groups;
mod lanes;
mod link_log;
mod paged;
mod sparse;
mod states;
mod walk;

pub use borrow_log::BorrowLog;
pub(crate) use capacity::{allocated, is_oversized};
pub use channel::{Channel, Position, Readers, Subscription};
pub use dirty::Dirty;
pub use graph::{End, Graph, Ring};
pub use groups::ValueIndex;
pub(crate) use lanes::set_bits;
pub use lanes::{BLOCK, lanes_between};
pub use link_log::{CutLink, LinkLog};
pub use paged::Paged;
pub use sparse::SparseSet;
pub use states::States;
