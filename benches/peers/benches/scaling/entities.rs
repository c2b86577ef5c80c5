//! The same work in a world of ten million entities, and ten times in a world of a million.

use std::hint::black_box;

use ecs::prelude::*;
use harness::library::{OURS, PLAIN};
use harness::{Contender, scaling, size, sum_digests};
use rayon::prelude::*;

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
fn verify(checksum: u64, millions: usize, ticks: usize) -> u64 {
    let expected = (0..millions * size::MILLION).map(|index| {
        let (mut pos, vel) = mover(index);
        (0..ticks).for_each(|_| advance(&mut pos, &vel));
        pos
    });
    let expected = sum_digests(&Vec::from_iter(expected));
    assert_eq!(checksum, expected);
    1
}

fn positions(world: &World<Movers>) -> u64 {
    sum_digests(world.view::<&Position>().iter())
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
        let check = move |(world, ticks): &mut (World<Movers>, usize)| {
            verify(positions(world), millions, *ticks)
        };
        Contender::new(OURS, (filled(millions), 0), run, check).variant(variant)
    };
    SIZES.map(contender).into_iter().chain(SIZES.map(iterate_plain)).collect()
}

/// The control: the same additions on two arrays and the same threads. What it loses in the
/// larger world is lost to the caches.
fn iterate_plain((variant, millions): (&str, usize)) -> Contender {
    const CHUNK: usize = 1 << 15;
    type State = (Vec<[f32; 3]>, usize);

    let rows = (0..millions * size::MILLION).map(mover);
    let (positions, velocities): (Vec<_>, Vec<_>) =
        rows.map(|(pos, vel)| ([pos.x, pos.y, pos.z], [vel.x, vel.y, vel.z])).unzip();
    let run = move |(positions, ticks): &mut State| {
        for _ in 0..10 / millions {
            let chunks = positions.as_flattened_mut().par_chunks_mut(CHUNK);
            chunks.zip(velocities.as_flattened().par_chunks(CHUNK)).for_each(|(pos, vel)| {
                pos.iter_mut().zip(vel).for_each(|(pos, vel)| *pos += vel);
            });
            *ticks += 1;
        }
    };
    let check = move |(positions, ticks): &mut State| {
        let positions = Vec::from_iter(positions.iter().map(|&[x, y, z]| Position { x, y, z }));
        verify(sum_digests(&positions), millions, *ticks)
    };
    Contender::new(PLAIN, (positions, 0), run, check).variant(variant)
}

pub fn spawn() -> Vec<Contender> {
    let contender = |(variant, millions): (&str, usize)| {
        let build = move || {
            for _ in 1..10 / millions {
                drop(black_box(filled(millions)));
            }
            filled(millions)
        };
        harness::build_and_drop(OURS, build, move |world| verify(positions(world), millions, 0))
            .variant(variant)
    };
    SIZES.map(contender).into()
}
