//! The same work in a world of ten million entities, and ten times in a world of a million.

use std::hint::black_box;

use ecs::prelude::*;
use harness::library::OURS;
use harness::{Contender, scaling, size, sum_digests};

use crate::components::{Position, Velocity, advance, mover};

#[derive(Schema)]
#[schema(components(Position, Velocity))]
struct Movers;

#[system]
fn advancing(pos: &mut Position, vel: &Velocity) {
    advance(pos, vel);
}

schedule! { Tick for Movers { update: [advancing] } }

/// Each variant, and the millions of entities in its world.
const SIZES: [(&str, usize); 2] = [(scaling::MILLION, 1), (scaling::TEN_MILLION, 10)];

fn filled(millions: usize) -> World<Movers> {
    let mut world = World::<Movers>::new();
    world.spawn_batch((0..millions * size::MILLION).map(mover));
    world
}

/// Worlds of different sizes can't have the same checksum, so this checks each against what its
/// entities should hold after `ticks`, and gives the same answer for all that pass.
fn verify(world: &World<Movers>, millions: usize, ticks: usize) -> u64 {
    let expected = (0..millions * size::MILLION).map(|index| {
        let (mut pos, vel) = mover(index);
        (0..ticks).for_each(|_| advance(&mut pos, &vel));
        pos
    });
    let expected = sum_digests(&Vec::from_iter(expected));
    assert_eq!(sum_digests(world.view::<&Position>().iter()), expected);
    1
}

pub fn iterate() -> Vec<Contender> {
    let contender = |(variant, millions): (&str, usize)| {
        let mut tick = Tick::new();
        let run = move |(world, ticks): &mut (World<Movers>, usize)| {
            for _ in 0..10 / millions {
                tick.run(world).unwrap();
                *ticks += 1;
            }
        };
        let check =
            move |(world, ticks): &mut (World<Movers>, usize)| verify(world, millions, *ticks);
        Contender::new(OURS, (filled(millions), 0), run, check).variant(variant)
    };
    SIZES.map(contender).into()
}

pub fn spawn() -> Vec<Contender> {
    let contender = |(variant, millions): (&str, usize)| {
        let build = move || {
            for _ in 1..10 / millions {
                drop(black_box(filled(millions)));
            }
            filled(millions)
        };
        harness::build_and_drop(OURS, build, move |world| verify(world, millions, 0))
            .variant(variant)
    };
    SIZES.map(contender).into()
}
