//! What a checksum depends on.

use std::collections::{HashMap, HashSet};

use ecs::prelude::*;

use super::forms::{data, schema};
use super::game::*;

fn checksums<S: Schema>(world: &World<S>) -> [u64; 2] {
    [world.checksum(), world.fast_checksum()].map(Result::unwrap)
}

#[track_caller]
fn assert_all_differ(sums: &[[u64; 2]]) {
    assert_eq!(HashSet::<_>::from_iter(sums.as_flattened()).len(), 2 * sums.len());
}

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
        checksums(&world)
    });
    assert_all_differ(&sums);
}

#[test]
fn all_nans_are_one_but_the_zeros_are_two() {
    let sum = |bits| {
        let mut world = World::<Game>::new();
        world.spawn(Position { x: f32::from_bits(bits), y: 0.0 });
        checksums(&world)
    };
    assert_eq!(HashSet::from([0x7fc0_0000, 0xffc0_0000, 0x7f80_0001].map(sum)).len(), 1);
    assert_all_differ(&[0, 0x8000_0000, 0x7f80_0000, 0xff80_0000, 0x7f80_0001].map(sum));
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
    assert_eq!(checksums(&one), checksums(&other));
}

#[test]
fn every_bit_and_every_place_in_a_value_counts() {
    data! {
        #[derive(Default)]
        #[serde(untagged)]
        enum Number { #[default] Absent, Whole(u32), Real(f32) }
        #[derive(Default)]
        enum Mood { #[default] Calm, Tired, Angry(u8), Afraid { of: u8 } }
        #[derive(Component, Default)]
        struct Mixed {
            grid: [[i8; 2]; 2],
            wide: u128,
            real: f64,
            maybe: Option<Option<u16>>,
            mood: Mood,
            number: Number,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            left: Option<u8>,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            right: Option<u8>,
            name: Option<String>,
        }
    }
    schema!(Mixes: components(Mixed));
    let zero = Mixed::default;
    let grid = |n: i8| [[n % 3 - 1, n / 3 % 3 - 1], [n / 9 % 3 - 1, n / 27 - 1]];
    let moods = [Mood::Tired, Mood::Angry(0), Mood::Angry(1), Mood::Afraid { of: 0 }];
    let mut values = Vec::from_iter((0..81).map(|n| Mixed { grid: grid(n), ..zero() }));
    // `checksum`, whose values are pinned, takes bits 126 and 127 for bits 62 and 63.
    values.extend((0..126).map(|bit| Mixed { wide: 1 << bit, ..zero() }));
    values.extend((0..64).map(|bit| Mixed { real: f64::from_bits(1 << bit), ..zero() }));
    values.extend([None, Some(0), Some(1)].map(|it| Mixed { maybe: Some(it), ..zero() }));
    values.extend(moods.map(|mood| Mixed { mood, ..zero() }));
    values.extend([Number::Whole(0), Number::Real(0.0)].map(|number| Mixed { number, ..zero() }));
    values.extend([Mixed { left: Some(0), ..zero() }, Mixed { right: Some(0), ..zero() }]);
    values.extend(["", "a"].map(|name| Mixed { name: Some(name.into()), ..zero() }));

    // Each pair in both orders, so that a swap, or a gain that equals another's loss, must show.
    let mut world = World::<Mixes>::new();
    let entities = [(); 2].map(|()| world.spawn(zero()));
    let mut sums = Vec::new();
    for (first, second) in values.iter().flat_map(|it| values.iter().map(move |other| (it, other)))
    {
        world.insert(entities[0], first.clone()).unwrap();
        world.insert(entities[1], second.clone()).unwrap();
        sums.push(checksums(&world));
    }
    assert_all_differ(&sums);
}

#[test]
fn the_order_of_rows_and_the_kernel_play_no_part() {
    let mut world = World::<Game>::new();
    let entities =
        Vec::from_iter((0..200).map(|n| world.spawn((Position { x: n as f32, y: 1.0 }, Fuse(3)))));
    world.set_enabled::<Fuse>(entities[150], false).unwrap();
    let before = checksums(&world);
    for &entity in entities.iter().step_by(3) {
        let position = world.remove::<Position>(entity).unwrap();
        world.insert(entity, position).unwrap();
    }
    assert_eq!(checksums(&world), before);
    world.set_kernel(ecs::Kernel::Portable);
    assert_eq!(checksums(&world), before);
}
