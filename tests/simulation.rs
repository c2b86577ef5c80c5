//! The core: worlds, systems, schedules, events and relations, and the macros that declare them.

// With the lints in macros/mod.rs. Only a crate can deny these groups.
#![deny(future_incompatible, rust_2024_compatibility)]

mod macros;
mod model;
mod reactive;
mod relations;
mod runtime;
mod support;
