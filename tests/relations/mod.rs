//! Relations, lookup by value, systems run on demand, and sorted and paired iteration.

mod data;
mod declarations;
mod demand;
mod determinism;
mod family;
mod forests;
mod hierarchy;
mod large;
mod links;
mod lookup;
mod orders;
mod panics;
mod related;
mod reordering;
mod tracking;
