//! gecs: queries and slices over archetypes that are fixed at compile time.
//!
//! An entity can't change its archetype, so one that lacks a component is created without it. A
//! query is a macro around a closure, with no `for` over it, so gecs sits out both for_loop rows.

#![allow(clippy::too_many_arguments, reason = "`ecs_world!` takes a capacity for each archetype")]

use gecs::prelude::*;
use harness::ordinary::size::ENTITIES;
use harness::{Contender, Value, Workload, ordinary};

use crate::both_ways;
use crate::components::*;

const NAME: &str = "gecs";

type PeerWorld = EcsWorld;

ecs_world! {
    ecs_archetype!(Actors, dyn, Position2, Velocity2, Data, Player, Health, Damage, Sprite);
    ecs_archetype!(Mortals, dyn, Health);
    ecs_archetype!(Missiles, dyn, Missile, Velocity2);
    ecs_archetype!(Driven, dyn, Position, Engine);
    ecs_archetype!(Parked, dyn, Position);
    ecs_archetype!(Movers, dyn, Position, Velocity);
    ecs_archetype!(Statues, dyn, Position, Velocity, Frozen);
    ecs_archetype!(Stamped, dyn, Watched, Stamp, Velocity);
    ecs_archetype!(Expiring, dyn, Lifetime);
    ecs_archetype!(Alarms, dyn, Alarm);
    ecs_archetype!(Springs, dyn, Spring);
    ecs_archetype!(Coils, dyn, Spring, Material);
    ecs_archetype!(Wides, dyn, Wide);
    ecs_archetype!(Particles, dyn, Particle);
}

macro_rules! spawn {
    ($world:ident, $Table:ident, $indices:expr, [$($held:ident),+]) => {
        for index in $indices {
            $world.create::<$Table>(($($held::at(index),)+));
        }
    };
}

macro_rules! checksum {
    ($world:ident, $Component:ident) => {{
        let mut sum = 0_u64;
        ecs_iter!($world, |value: &$Component| sum = sum.wrapping_add(value.digest()));
        sum
    }};
}

/// Naming the archetype does the work of `without`.
macro_rules! system {
    (
        $world:ident, $Table:ident $(without $Absent:ident)?,
        $step:ident(
            $($out:ident: $Out:ident),*; $($in:ident: $In:ident),* $(; $extra:ident: $Extra:ty)?
        )
    ) => {
        |world: &mut PeerWorld $(, $extra: $Extra)?| {
            if BY_SLICES {
                let table = world.archetype::<$Table>();
                $(let $out = &mut table.borrow_slice_mut::<$Out>();)*
                $(let $in = &table.borrow_slice::<$In>();)*
                over_slices!($step($($out: $Out),*; $($in: $In),* $(; $extra: $Extra)?));
            } else {
                ecs_iter!(world, |_entity: &Entity<$Table> $(, $out: &mut $Out)* $(, $in: &$In)*| {
                    $step($($out,)* $($in,)* $($extra)?)
                });
            }
        }
    };
}

#[allow(clippy::duplicate_mod, reason = "the same workloads, on this peer's macros")]
#[allow(unused_mut, reason = "the other peers' systems hold a query, and these hold nothing")]
#[path = "shared.rs"]
mod shared;

pub fn contenders(workload: Workload) -> Vec<Contender> {
    let mut contenders =
        both_ways(shared::contender::<false>(workload), shared::contender::<true>(workload));
    contenders.extend(match workload {
        Workload::MayDespawn => Some(may_despawn()),
        Workload::SmallTables => Some(small_tables::contender()),
        Workload::ManyWorlds => Some(many_worlds::contender().variant("fixed capacity")),
        _ => None,
    });
    contenders
}

fn may_despawn() -> Contender {
    let (mut world, mut doomed) = (PeerWorld::default(), Vec::new());
    spawn!(world, Expiring, 0..ENTITIES, [Lifetime]);
    let tick = move |world: &mut PeerWorld| {
        ecs_iter!(world, |entity: &Entity<Expiring>, lifetime: &mut Lifetime| {
            if expires(lifetime) {
                doomed.push(*entity);
            }
        });
        doomed.drain(..).for_each(|entity| _ = world.destroy(entity));
    };
    ordinary::may_despawn(
        NAME,
        world,
        tick,
        |world| world.archetype::<Expiring>().len(),
        |world| _ = world.create::<Expiring>((NEWBORN,)),
        |world| checksum!(world, Lifetime),
    )
}

/// Archetypes are told apart by name, so they need no tags.
mod small_tables {
    use gecs::prelude::*;
    use harness::ordinary::size::{TABLES, TAGGED};
    use harness::{Contender, Value};
    use seq_macro::seq;

    use crate::components::{Position, Sample, Velocity, advance};

    const CAPACITY: usize = TAGGED.div_ceil(TABLES);

    seq!(N in 0..256 {
        ecs_world! { #(ecs_archetype!(Table~N, CAPACITY, Position, Velocity);)* }
    });

    pub fn contender() -> Contender {
        let mut world = Box::<EcsWorld>::default();
        seq!(N in 0..256 {
            spawn!(world, Table~N, (N..TAGGED).step_by(TABLES), [Position, Velocity]);
        });
        let run = |world: &mut Box<EcsWorld>| {
            ecs_iter!(world, |pos: &mut Position, vel: &Velocity| advance(pos, vel));
        };
        Contender::new(super::NAME, world, run, |world| checksum!(world, Position))
    }
}

/// Worlds that hold their four entities inline.
mod many_worlds {
    use gecs::prelude::*;
    use harness::ordinary::size::{IN_EACH_WORLD, WORLDS};
    use harness::ordinary::{combine, indices_in_world};
    use harness::{Contender, Value};

    use crate::components::{Position, Sample, Velocity, advance, fall, land};

    ecs_world! { ecs_archetype!(Movers, IN_EACH_WORLD, Position, Velocity); }

    pub fn contender() -> Contender {
        let arena = |number| {
            let mut world = EcsWorld::default();
            spawn!(world, Movers, indices_in_world(number), [Position, Velocity]);
            world
        };
        let tick = |world: &mut EcsWorld| {
            ecs_iter!(world, |vel: &mut Velocity| fall(vel));
            ecs_iter!(world, |pos: &mut Position, vel: &Velocity| advance(pos, vel));
            ecs_iter!(world, |vel: &mut Velocity, pos: &Position| land(vel, pos));
        };
        Contender::new(
            super::NAME,
            Vec::from_iter((0..WORLDS).map(arena)),
            move |worlds| worlds.iter_mut().for_each(tick),
            |worlds| combine(worlds.iter_mut().map(|world| checksum!(world, Position))),
        )
    }
}
