//! Visiting a query's entities in other orders than that of their rows.

#![forbid(unsafe_code)]

mod pairs;
mod propagate;
mod sorted;
