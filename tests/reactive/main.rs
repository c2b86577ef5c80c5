//! Changes, events, timers, conditions, rates and budgets. One binary links once.

mod app;
mod budgets;
mod changes;
mod determinism;
mod drops;
mod events;
mod filters;
mod idle;
mod inbox;
mod model;
mod stages;
#[allow(dead_code, reason = "it is shared with the runtime tests")]
#[path = "../runtime/support.rs"]
mod support;
mod timers;
mod unwanted;
