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
mod sorted;
mod sweep;
mod term;

pub use access::Query;
pub use blocks::{BlockData, Blocks, BlocksMut, Entities, Sliceable};
pub use filter::{
    Added, Changed, Disabled, FilterIn, Linked, Only, Or, QueryFilter, Unlinked, With, Without,
};
pub use iter::{Iter, IterMut};
#[cfg(target_arch = "x86_64")]
pub(crate) use kernel::Avx2;
pub(crate) use kernel::{Kernel, Portable, for_each_kernel, gains_from_tuning};
pub use matcher::Matcher;
pub(crate) use sweep::{ALL_BLOCKS, count_blocks, for_each_match, sweep, sweep_world, visit_one};
pub use term::{
    AnyState, Columns, DataIn, Field, NamedTerm, QueryData, ReadOnly, Related, Row, Viewable,
};
