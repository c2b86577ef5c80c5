//! Finding the entities that match some terms and filters, and lending their components.

mod access;
mod blocks;
mod filter;
mod iter;
mod kernel;
mod matcher;
mod sweep;
mod term;

pub use access::Query;
pub use blocks::{BlockData, Blocks, Entities, Sliceable};
pub use filter::{Disabled, FilterIn, Only, Or, QueryFilter, With, Without};
pub use iter::{Iter, IterMut};
pub use matcher::Matcher;
pub(crate) use sweep::{ALL_BLOCKS, count_blocks, sweep};
pub use term::{AnyState, Columns, DataIn, Field, NamedTerm, QueryData, ReadOnly, Row, Viewable};
