//! Relations, lookup by value, systems run on demand, and sorted and paired iteration.

mod declarations;
mod demand;
mod determinism;
mod family;
mod hierarchy;
mod large;
mod link_model;
mod links;
mod lookup;
mod lookup_model;
mod orders;
mod panics;
mod related;
#[allow(dead_code, reason = "it is shared with the runtime tests")]
#[path = "../runtime/support.rs"]
mod support;
