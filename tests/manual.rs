//! Runs the Rust blocks of the README and the manual as doctests, and the cases in `misuse.rs`.
//! List each page that has a block, but for the explorer's, which `explorer/manual.rs` runs.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/components.md")]
mod components {}

#[doc = include_str!("../docs/commands.md")]
mod commands {}

#[doc = include_str!("../docs/observers.md")]
mod observers {}

#[doc = include_str!("../docs/fast-path.md")]
mod fast_path {}

#[doc = include_str!("../docs/modules.md")]
mod modules {}

#[doc = include_str!("../docs/reacting.md")]
mod reacting {}

#[doc = include_str!("../docs/schedules.md")]
mod schedules {}

#[doc = include_str!("../docs/simulations.md")]
mod simulations {}

#[doc = include_str!("../docs/space.md")]
mod space {}

#[doc = include_str!("../docs/systems.md")]
mod systems {}

#[doc = include_str!("../docs/timing.md")]
mod timing {}

#[doc = include_str!("../docs/worlds.md")]
mod worlds {}

#[doc = include_str!("../docs/inspecting.md")]
mod inspecting {}

#[doc = include_str!("../docs/relations.md")]
mod relations {}

#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[doc = include_str!("../docs/templates.md")]
mod templates {}

#[doc = include_str!("../docs/sqlite.md")]
mod sqlite {}

#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../docs/determinism.md")]
mod determinism {}

#[cfg(feature = "mpi")]
#[doc = include_str!("../docs/mpi.md")]
mod mpi {}

mod misuse;
