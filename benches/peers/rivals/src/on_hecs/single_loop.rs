//! The workloads that are one loop over one table, on hecs.

use harness::{Contender, Value, Workload, sum_digests};
use hecs::{PreparedQuery, World};

use crate::components::*;

pub const NAME: &str = "hecs";

pub fn checksum<T: Value>(world: &mut World) -> u64 {
    sum_digests(world.query_mut::<&T>())
}

macro_rules! single_loop {
    (
        $name:ident, $count:expr, [$($held:ident),+],
        $step:ident($out:ident: $Out:ident $(, $in:ident: $In:ident)?)
    ) => {{
        let mut world = World::new();
        world.spawn_batch((0..$count).map(|index| ($($held::sample(index),)+)));
        let mut query = PreparedQuery::<(&mut $Out, $(&$In)?)>::new();
        let run = move |world: &mut World| {
            query.query_mut(world).for_each(|($out, $($in)?)| $step($out, $($in)?));
        };
        Some(Contender::new(NAME, world, run, checksum::<$Out>))
    }};
}

pub fn contender(workload: Workload) -> Option<Contender> {
    harness::return_if_single_loop!(workload, single_loop);
    None
}
