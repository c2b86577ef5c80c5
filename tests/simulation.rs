//! The core: worlds, systems, schedules, events, relations and the simulation kit, and the macros that declare them.

// With the lints in macros/mod.rs. Only a crate can deny these groups.
#![deny(future_incompatible, rust_2024_compatibility)]

mod kit;
mod macros;
mod model;
mod reactive;
mod relations;
mod runtime;
mod support;
