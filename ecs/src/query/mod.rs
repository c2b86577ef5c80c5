//! Finding the entities that match some terms and filters, and lending their components.

mod access;
mod blocks;
mod changed;
mod filter;
mod iter;
mod kernel;
mod linked;
mod matcher;
mod pairs;
mod propagate;
mod runs;
mod sorted;
mod span;
mod sweep;
mod term;

pub use access::Query;
pub use blocks::{BlockData, Blocks, BlocksMut, Entities, Sliceable};
pub use filter::{
    Added, Changed, Disabled, FilterIn, Linked, Only, Or, QueryFilter, Unlinked, With, Without,
};
pub use iter::{Iter, IterMut};
pub(crate) use kernel::{Each, Visit, for_each_kernel, gains_from_tuning};
pub use kernel::{Kernel, Portable, Tuned};
pub use matcher::Matcher;
pub use runs::{Loop, SingleRun};
pub(crate) use span::{Candidates, Extent, Span};
pub(crate) use sweep::{Claim, for_each_match, sweep, sweep_world, visit_alone, visit_one};
pub use term::{
    AnyState, Columns, DataIn, Field, NamedTerm, Part, QueryData, ReadOnly, Related, Row, Viewable,
};
