//! Runs the Rust blocks of the README and the manual as doctests, and the cases in `misuse.rs`.
//! List each page that has a block, but for the explorer's, which `explorer/manual.rs` runs.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/guide/components.md")]
mod components {}

#[doc = include_str!("../docs/guide/recipes.md")]
mod recipes {}

#[doc = include_str!("../docs/guide/fast-path.md")]
mod fast_path {}

#[doc = include_str!("../docs/guide/modules.md")]
mod modules {}

#[doc = include_str!("../docs/guide/reacting.md")]
mod reacting {}

#[doc = include_str!("../docs/guide/schedules.md")]
mod schedules {}

#[doc = include_str!("../docs/guide/simulations.md")]
mod simulations {}

#[doc = include_str!("../docs/guide/space.md")]
mod space {}

#[doc = include_str!("../docs/guide/systems.md")]
mod systems {}

#[doc = include_str!("../docs/guide/worlds.md")]
mod worlds {}

#[doc = include_str!("../docs/reference/queries.md")]
mod queries {}

#[doc = include_str!("../docs/reference/parameters.md")]
mod parameters {}

#[doc = include_str!("../docs/reference/structural-changes.md")]
mod structural_changes {}

#[doc = include_str!("../docs/reference/scheduling.md")]
mod scheduling {}

#[doc = include_str!("../docs/reference/events.md")]
mod events {}

#[doc = include_str!("../docs/reference/inspecting.md")]
mod inspecting {}

#[doc = include_str!("../docs/guide/relations.md")]
mod relations {}

#[doc = include_str!("../docs/guide/saving.md")]
mod saving {}

#[doc = include_str!("../docs/guide/templates.md")]
mod templates {}

#[doc = include_str!("../docs/reference/sqlite.md")]
mod sqlite {}

#[doc = include_str!("../docs/guide/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../docs/reference/determinism.md")]
mod determinism {}

#[cfg(feature = "mpi")]
#[doc = include_str!("../docs/reference/mpi.md")]
mod mpi {}

mod misuse;
