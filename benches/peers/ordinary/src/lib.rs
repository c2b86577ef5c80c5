//! The workloads of ordinary code on `ecs`: plain systems, run through a schedule on one thread.

#[macro_use]
#[allow(dead_code, unused_macros, reason = "the file also serves the other workloads")]
#[path = "../../src/support.rs"]
mod support;

use harness::{Contender, Workload};

/// An empty world that is kept on one thread.
macro_rules! new_world {
    ($Schema:ident) => {{
        let mut world = ecs::prelude::World::<$Schema>::new();
        world.set_threading(ecs::Threading::Single);
        world
    }};
}

/// A closure that runs the systems, as one stage, on the world that it is given.
macro_rules! tick {
    ($Schema:ident, [$($system:ident),+]) => {{
        schedule! { Tick for $Schema { update: [$($system),+] } }
        let mut tick = Tick::new();
        move |world: &mut World<$Schema>| tick.run(world).unwrap()
    }};
}

/// The contender for some systems over one table of samples.
macro_rules! one_table {
    ($Schema:ident, $count:expr, $held:tt, $systems:tt, $Checked:ident) => {{
        let mut world = new_world!($Schema);
        spawn_samples!(world, $count, $held);
        let tick = tick!($Schema, $systems);
        Contender::new(harness::library::OURS, world, tick, |world| checksum!(world, $Checked))
    }};
}

mod default_layout;
mod loops;
mod many_worlds;
mod split_layout;

/// Our contenders for `workload`. The first names no option.
pub fn contenders(workload: Workload) -> Vec<Contender> {
    let mut contenders = loops::contenders(workload);
    contenders.extend(default_layout::contender(workload));
    contenders.extend(split_layout::contender(workload));
    contenders
}
