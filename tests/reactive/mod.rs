//! Changes, events, timers, conditions, rates and budgets.

mod app;
mod budgets;
mod changes;
mod determinism;
mod drops;
mod events;
mod filters;
mod idle;
mod inbox;
mod stages;
mod timers;
mod unwanted;
