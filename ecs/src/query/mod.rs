//! Visiting a query's entities in other orders than that of their rows, and copying its items.

#![forbid(unsafe_code)]

mod owned;
mod pairs;
mod propagate;
mod sorted;

pub use owned::IntoOwned;
