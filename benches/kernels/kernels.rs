//! Six plain systems, each beside hecs in the same run: `cargo bench --bench kernels`.
//!
//! The workloads are those of `benches/peers`, which also has the other peers.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "the shared files serve more workloads"
)]

// The shared files know the harness as a crate of this name.
extern crate self as harness;

#[macro_use]
#[path = "../peers/src/support.rs"]
mod support;

#[path = "../peers/rivals/src/on_hecs/single_loop.rs"]
mod on_hecs;
#[path = "../peers/src/kernels.rs"]
mod on_ours;
#[path = "../peers/harness/src/lib.rs"]
mod shared;

mod components {
    components_and_schema!();
}

use std::time::Duration;

use shared::*;

const KERNELS: [Workload; 6] = [
    Workload::SimpleIter,
    Workload::HotField,
    Workload::Steer,
    Workload::Bounce,
    Workload::SteerGlam,
    Workload::MoveTransform,
];

fn main() {
    let mut criterion = criterion(Duration::from_secs(1));
    let mut figures = Figures::default();
    for workload in KERNELS {
        compare(&mut criterion, &mut figures, workload.name(), || {
            let mut contenders = on_ours::contenders(workload);
            contenders.extend(on_hecs::contender(workload));
            contenders
        });
    }
    print_outcomes(&figures);
}
