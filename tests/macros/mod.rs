//! The macros work wherever a user puts them, and what they emit passes strict lints.

#![forbid(unsafe_code)]
#![deny(
    warnings,
    let_underscore,
    nonstandard_style,
    unused,
    missing_debug_implementations,
    missing_docs,
    redundant_lifetimes,
    single_use_lifetimes,
    trivial_casts,
    trivial_numeric_casts,
    unnameable_types,
    unused_import_braces,
    unused_lifetimes,
    unused_qualifications,
    clippy::pedantic,
    clippy::undocumented_unsafe_blocks
)]

#[macro_use]
mod program;

mod bundles;
mod conditional;
mod generic;
mod including;
mod lints;
mod long_lists;
mod names;
pub mod privacy;
mod spelled_by_macros;
mod surroundings;
mod wrappers;
