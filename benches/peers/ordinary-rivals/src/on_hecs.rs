//! hecs: prepared queries, and the columns of each archetype.

use harness::ordinary::size::{ENTITIES, TAGGED};
use harness::ordinary::{self, has_tag};
use harness::{Contender, Workload, sum_digests};
use hecs::{Entity, EntityBuilder, PreparedQuery, World};
use seq_macro::seq;

use crate::both_ways;
use crate::components::*;

const NAME: &str = "hecs";

type PeerWorld = World;

macro_rules! spawn {
    ($world:ident, $Table:ident, $indices:expr, [$($held:ident),+]) => {
        $world.spawn_batch($indices.map(|index| ($($held::at(index),)+)));
    };
}

macro_rules! checksum {
    ($world:ident, $Component:ident) => {
        sum_digests($world.query_mut::<&$Component>())
    };
}

macro_rules! filtered {
    ($Terms:ty) => { $Terms };
    ($Terms:ty, $Absent:ident) => { hecs::Without<$Terms, &$Absent> };
}

macro_rules! system {
    (
        $world:ident, $Table:ident $(without $Absent:ident)?,
        $step:ident(
            $($out:ident: $Out:ident),*; $($in:ident: $In:ident),* $(; $extra:ident: $Extra:ty)?
        )
    ) => {{
        let mut query = PreparedQuery::<filtered!(($(&mut $Out,)* $(&$In,)*) $(, $Absent)?)>::new();
        move |world: &mut World $(, $extra: $Extra)?| {
            if BY_SLICES {
                for table in world.archetypes() $(.filter(|it| !it.has::<$Absent>()))? {
                    $(let Some($out) = &mut table.get::<&mut $Out>() else { continue };)*
                    $(let Some($in) = &table.get::<&$In>() else { continue };)*
                    over_slices!($step($($out: $Out),*; $($in: $In),* $(; $extra: $Extra)?));
                }
            } else {
                let rows = query.query_mut(world);
                rows.for_each(|($($out,)* $($in,)*)| $step($($out,)* $($in,)* $($extra)?));
            }
        }
    }};
}

/// A `for` loop over a prepared query, or over the one that a first program makes on the spot.
macro_rules! for_loops {
    ($Written:ident, $step:ident) => {{
        let mut query = PreparedQuery::<(&mut $Written, &Velocity)>::new();
        let prepared = move |world: &mut World| {
            for (written, vel) in query.query_mut(world) {
                $step(written, vel);
            }
        };
        let unprepared = |world: &mut World| {
            for (written, vel) in world.query_mut::<(&mut $Written, &Velocity)>() {
                $step(written, vel);
            }
        };
        let filled = || {
            let mut world = World::new();
            spawn!(world, Rows, 0..ENTITIES, [$Written, Velocity]);
            world
        };
        let checksum = |world: &mut World| checksum!(world, $Written);
        vec![
            Contender::new(NAME, filled(), prepared, checksum),
            Contender::new(NAME, filled(), unprepared, checksum).variant("unprepared"),
        ]
    }};
}

#[allow(clippy::duplicate_mod, reason = "the same workloads, on this peer's macros")]
#[path = "shared.rs"]
mod shared;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::ForLoop => for_loops!(Position, advance),
        Workload::ForLoopWide => for_loops!(Wide, advance_one_field),
        Workload::MayDespawn => vec![may_despawn()],
        Workload::SmallTables => {
            both_ways(Some(small_tables::<false>()), Some(small_tables::<true>()))
        }
        _ => both_ways(shared::contender::<false>(workload), shared::contender::<true>(workload)),
    }
}

fn may_despawn() -> Contender {
    let (mut world, mut doomed) = (World::new(), Vec::new());
    spawn!(world, Rows, 0..ENTITIES, [Lifetime]);
    let mut query = PreparedQuery::<(Entity, &mut Lifetime)>::new();
    let tick = move |world: &mut World| {
        query.query_mut(world).for_each(|(entity, lifetime)| {
            if expires(lifetime) {
                doomed.push(entity);
            }
        });
        doomed.drain(..).for_each(|entity| world.despawn(entity).unwrap());
    };
    ordinary::may_despawn(
        NAME,
        world,
        tick,
        |world| world.len() as usize,
        |world| _ = world.spawn((NEWBORN,)),
        |world| checksum!(world, Lifetime),
    )
}

fn small_tables<const BY_SLICES: bool>() -> Contender {
    let (mut world, mut entity) = (World::new(), EntityBuilder::new());
    for index in 0..TAGGED {
        entity.add(Position::at(index)).add(Velocity::at(index));
        seq!(N in 0..8 {
            if has_tag(index, N) {
                entity.add(Tag::<N>);
            }
        });
        world.spawn(entity.build());
    }
    let run = system!(world, Rows, advance(pos: Position; vel: Velocity));
    Contender::new(NAME, world, run, |world| checksum!(world, Position))
}
