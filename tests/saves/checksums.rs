//! What a checksum depends on.

use std::collections::{HashMap, HashSet};

use ecs::prelude::*;

use super::forms::{data, schema};
use super::game::*;

#[test]
fn every_difference_shows() {
    type Edit = fn(&mut World<Game>, [Entity; 2]) -> Result<(), ecs::Error>;
    let edits: [Edit; 16] = [
        |_, _| Ok(()),
        |world, _| world.try_spawn(()).map(drop),
        |world, [_, b]| world.despawn(b),
        |world, [_, b]| world.despawn(b).and(world.try_spawn(Fuse(2)).map(drop)),
        |world, [a, _]| world.insert(a, Fuse(3)),
        |world, [a, b]| world.insert(a, Fuse(2)).and(world.insert(b, Fuse(1))),
        |world, [a, _]| world.set_enabled::<Fuse>(a, false),
        |world, [a, _]| world.insert(a, Ghost),
        |world, [a, b]| world.link::<Likes>(a, b),
        |world, [a, b]| world.link::<Likes>(b, a),
        |world, [a, b]| world.link::<Wields>(a, b),
        |world, _| {
            world.insert_resource(Dice(1));
            Ok(())
        },
        |world, _| world.send(Hit(1)).and(world.send(Hit(2))),
        |world, _| world.send(Hit(2)).and(world.send(Hit(1))),
        |world, _| world.timers().once(Delay::ticks(1), Hit(1)).map(drop),
        |world, _| world.timers().once(Delay::ticks(2), Hit(1)).map(drop),
    ];
    let sums = edits.map(|edit| {
        let mut world = World::<Game>::new();
        let entities = [1, 2].map(|n| world.spawn(Fuse(n)));
        edit(&mut world, entities).unwrap();
        world.checksum().unwrap()
    });
    assert_eq!(HashSet::from(sums).len(), sums.len());
}

#[test]
fn all_nans_are_one_but_the_zeros_are_two() {
    let sum = |bits| {
        let mut world = World::<Game>::new();
        world.spawn(Position { x: f32::from_bits(bits), y: 0.0 });
        world.checksum().unwrap()
    };
    assert_eq!(HashSet::from([0x7fc0_0000, 0xffc0_0000, 0x7f80_0001].map(sum)).len(), 1);
    assert_ne!(sum(0), sum(0x8000_0000));
}

#[test]
fn the_order_of_hash_tables_and_of_the_schema_plays_no_part() {
    data! {
        #[derive(Component)]
        struct Bag(HashMap<u32, f64>, HashSet<String>);
    }
    schema!(One: components(Bag, Fuse));
    schema!(Other: components(Name, Fuse, Bag));
    let bag = || Bag((0..50).map(|n| (n, 0.5)).collect(), (0..50).map(|n| n.to_string()).collect());
    let (mut one, mut other) = (World::<One>::new(), World::<Other>::new());
    one.spawn((bag(), Fuse(1)));
    other.spawn((bag(), Fuse(1)));
    assert_eq!(one.checksum(), other.checksum());
}
