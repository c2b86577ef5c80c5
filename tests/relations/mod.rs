//! Relations, lookup by value, systems run on demand, and sorted and paired iteration.

mod declarations;
mod demand;
mod determinism;
mod family;
mod forests;
mod hierarchy;
mod large;
mod link_model;
mod links;
mod lookup;
mod lookup_model;
mod orders;
mod panics;
mod related;
