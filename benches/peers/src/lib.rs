//! The workloads on `ecs`: plain systems run through a schedule, and the public `World` API.

#[macro_use]
mod support;

mod changes;
mod copies;
mod default_layout;
mod gameplay;
mod kernels;
mod structural;
mod systems;
mod templates;
mod trees;
mod whole_layout;

use default_layout::components;
use harness::{Contender, Workload};

pub use changes::idle_ticks;
pub use systems::two_threads;

/// Our contenders for `workload`. The first names no option.
pub fn ours(workload: Workload) -> Vec<Contender> {
    let groups = [
        kernels::contenders,
        systems::contenders,
        structural::contenders,
        changes::contenders,
        gameplay::contenders,
        copies::contenders,
        templates::contenders,
        trees::contenders,
        default_layout::contenders,
        whole_layout::contenders,
        ordinary::contenders,
        whole_models::ours,
    ];
    groups.iter().flat_map(|contenders| contenders(workload)).collect()
}

/// Our contenders for `workload`, then those of the peers and plain `Vec`s.
pub fn everyone(workload: Workload) -> Vec<Contender> {
    let mut contenders = ours(workload);
    contenders.extend(rivals::contenders(workload));
    contenders.extend(ordinary_rivals::contenders(workload));
    contenders.extend(whole_models::peers(workload));
    contenders
}
