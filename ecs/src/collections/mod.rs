//! Containers that know nothing of components.

mod capacity;
mod channel;
mod dirty;
mod graph;
mod lanes;
mod paged;
mod walk;

pub(crate) use capacity::is_oversized;
pub use channel::{Channel, Position, Readers, Subscription};
pub use dirty::Dirty;
pub use graph::{Across, End, Graph, Ring};
pub(crate) use lanes::set_bits;
pub use lanes::{BLOCK, first_if_consecutive, lanes_between, lanes_where};
pub use paged::Paged;
