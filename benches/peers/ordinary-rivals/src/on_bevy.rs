//! bevy_ecs: cached queries and contiguous slices, run with no schedule. Only tracked_write pays
//! for change detection.

use bevy_ecs::prelude::*;
use harness::ordinary::size::{ENTITIES, TAGGED};
use harness::ordinary::{self, has_tag};
use harness::{Contender, Workload, sum_digests};
use seq_macro::seq;

use crate::both_ways;
use crate::components::*;

const NAME: &str = "bevy_ecs";

type PeerWorld = World;

macro_rules! spawn {
    ($world:ident, $Table:ident, $indices:expr, [$($held:ident),+]) => {
        $world.spawn_batch($indices.map(|index| ($($held::at(index),)+)));
    };
}

macro_rules! checksum {
    ($world:ident, $Component:ident) => {
        sum_digests($world.query::<&$Component>().iter($world))
    };
}

macro_rules! system {
    (
        $world:ident, $Table:ident $(without $Absent:ident)?,
        $step:ident(
            $($out:ident: $Out:ident),*; $($in:ident: $In:ident),* $(; $extra:ident: $Extra:ty)?
        )
    ) => {{
        let mut query =
            $world.query_filtered::<($(&mut $Out,)* $(&$In,)*), ($(Without<$Absent>,)?)>();
        move |world: &mut World $(, $extra: $Extra)?| {
            if BY_SLICES {
                for ($(mut $out,)* $($in,)*) in query.contiguous_iter_mut(world).unwrap() {
                    $(let $out = $out.bypass_change_detection();)*
                    over_slices!($step($($out: $Out),*; $($in: $In),* $(; $extra: $Extra)?));
                }
            } else {
                query.iter_mut(world).for_each(|($(mut $out,)* $($in,)*)| {
                    $step($($out.bypass_change_detection(),)* $($in,)* $($extra)?);
                });
            }
        }
    }};
}

macro_rules! for_loop {
    ($Written:ident, $step:ident) => {{
        let mut world = World::new();
        spawn!(world, Rows, 0..ENTITIES, [$Written, Velocity]);
        let mut query = world.query::<(&mut $Written, &Velocity)>();
        let run = move |world: &mut World| {
            for (mut written, vel) in query.iter_mut(world) {
                $step(written.bypass_change_detection(), vel);
            }
        };
        Contender::new(NAME, world, run, |world| checksum!(world, $Written))
    }};
}

#[path = "shared.rs"]
mod shared;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    let mut contenders = match workload {
        Workload::ForLoop => vec![for_loop!(Position, advance)],
        Workload::ForLoopWide => vec![for_loop!(Wide, advance_one_field)],
        Workload::MayDespawn => vec![may_despawn()],
        Workload::SmallTables => {
            both_ways(Some(small_tables::<false>()), Some(small_tables::<true>()))
        }
        _ => both_ways(shared::contender::<false>(workload), shared::contender::<true>(workload)),
    };
    if workload == Workload::TrackedWrite {
        contenders.push(change_detection().variant("change detection"));
    }
    contenders
}

/// tracked_write with the library's own stamps, which it writes for a whole table at once.
fn change_detection() -> Contender {
    let mut world = World::new();
    spawn!(world, Rows, 0..ENTITIES, [Watched, Velocity]);
    let mut all = world.query::<(&mut Watched, &Velocity)>();
    let mut changed = world.query_filtered::<(), Changed<Watched>>();
    let write = move |world: &mut World| {
        for (mut pos, vel) in all.contiguous_iter_mut(world).unwrap() {
            let pos = &mut *pos;
            over_slices!(advance_watched(pos: Watched; vel: Velocity));
        }
    };
    let count_changed = move |world: &mut World| {
        let count = changed.iter(world).count();
        world.clear_trackers();
        count
    };
    ordinary::tracked_write(NAME, world, write, count_changed, |world| checksum!(world, Watched))
}

fn may_despawn() -> Contender {
    let (mut world, mut doomed) = (World::new(), Vec::new());
    spawn!(world, Rows, 0..ENTITIES, [Lifetime]);
    let mut query = world.query::<(Entity, &mut Lifetime)>();
    let tick = move |world: &mut World| {
        for (entities, mut lifetimes) in query.contiguous_iter_mut(world).unwrap() {
            for (entity, lifetime) in entities.iter().zip(lifetimes.bypass_change_detection()) {
                if expires(lifetime) {
                    doomed.push(*entity);
                }
            }
        }
        doomed.drain(..).for_each(|entity| _ = world.despawn(entity));
        world.clear_trackers();
    };
    ordinary::may_despawn(
        NAME,
        world,
        tick,
        |world| world.query::<&Lifetime>().iter(world).len(),
        |world| _ = world.spawn(NEWBORN),
        |world| checksum!(world, Lifetime),
    )
}

fn small_tables<const BY_SLICES: bool>() -> Contender {
    let mut world = World::new();
    for index in 0..TAGGED {
        let mut entity = world.spawn((Position::at(index), Velocity::at(index)));
        seq!(N in 0..8 {
            if has_tag(index, N) {
                entity.insert(Tag::<N>);
            }
        });
    }
    let run = system!(world, Rows, advance(pos: Position; vel: Velocity));
    Contender::new(NAME, world, run, |world| checksum!(world, Position))
}
