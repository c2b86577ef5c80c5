//! The workloads on the seven peers, each on its fastest documented path, and on plain `Vec`s.
//!
//! A library that lacks what a workload needs has no contender in it.

#[macro_use]
mod columns;
#[macro_use]
mod slices;

mod changes;
mod components;
mod copies;
mod gameplay;
mod on_bevy;
mod on_brood;
mod on_flecs;
mod on_gecs;
mod on_hecs;
mod on_legion;
mod on_shipyard;
mod plain;
mod trees;

use harness::{Contender, Workload};

/// Everyone that we are compared with on `workload`.
pub fn contenders(workload: Workload) -> Vec<Contender> {
    let libraries = [
        on_bevy::contenders,
        on_brood::contenders,
        on_flecs::contenders,
        on_gecs::contenders,
        on_hecs::contenders,
        on_legion::contenders,
        on_shipyard::contenders,
        plain::contenders,
        changes::contenders,
        gameplay::contenders,
        copies::contenders,
        trees::contenders,
    ];
    libraries.iter().flat_map(|contenders| contenders(workload)).collect()
}
