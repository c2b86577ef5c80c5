//! The same structural changes in a small schema, in a large one, and among a thousand tables.

use ecs::prelude::*;
use harness::library::OURS;
use harness::scaling::{LARGE_SCHEMA, MANY_TABLES, SMALL_SCHEMA};
use harness::{Contender, size, sum_digests};
use seq_macro::seq;

use crate::components::{ADDED, B, Position, Velocity, mover};

seq!(N in 0..253 {
    #(
        #[derive(Component)]
        #[allow(dead_code, reason = "it only takes up a column")]
        struct Filler~N(f32);
    )*

    // The components in use come last, where a search through the schema would find them last.
    #[derive(Schema)]
    #[schema(components(#(Filler~N,)* Position, Velocity, B))]
    struct Large;
});

#[derive(Schema)]
#[schema(components(Filler0, Filler1, Filler2, Filler3, Filler4, Position, Velocity, B))]
struct Small;

/// A world with an entity in each of 1,000 tables: the bits of its number choose its components.
fn with_many_tables() -> World<Large> {
    let mut world = World::<Large>::new();
    for table in 1..=1000_u32 {
        let entity = world.spawn(());
        seq!(N in 0..10 {
            if table & 2_u32.pow(N) != 0 {
                world.insert(entity, Filler~N(0.0)).unwrap();
            }
        });
    }
    world
}

/// A contender for each shape of world. A macro, because each schema has its own type. It makes
/// one copy of the code for each, or the optimiser would inline less of the one with two callers.
macro_rules! in_each_shape {
    (|$world:pat_param| $contender:expr) => {{
        let small = |$world: World<Small>| $contender;
        let large = |$world: World<Large>| $contender;
        vec![
            small(World::new()).variant(SMALL_SCHEMA),
            large(World::new()).variant(LARGE_SCHEMA),
            large(with_many_tables()).variant(MANY_TABLES),
        ]
    }};
}

pub fn churn() -> Vec<Contender> {
    in_each_shape!(|world| harness::churn(
        OURS,
        world,
        |world, index| world.spawn(mover(index)),
        |world, entity| world.despawn(entity).unwrap(),
        |world| sum_digests(world.view::<&Position>().iter()),
    ))
}

pub fn add_remove() -> Vec<Contender> {
    in_each_shape!(|mut world| {
        let entities = Vec::from_iter(world.spawn_batch((0..size::ENTITIES).map(mover)));
        harness::add_remove(
            OURS,
            world,
            entities,
            |world, entity| world.insert(entity, ADDED).unwrap(),
            |world, entity| _ = world.remove::<B>(entity).unwrap(),
            |world| sum_digests(world.view::<&B>().iter()),
        )
    })
}
