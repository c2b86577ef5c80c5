//! Changes, events, timers, conditions, rates and budgets.

mod app;
mod budgets;
mod changes;
mod determinism;
mod drops;
mod events;
mod expiry;
mod filters;
mod idle;
mod inbox;
mod received;
mod resources;
mod stages;
mod states;
mod timers;
mod unwanted;
mod whole_world;
