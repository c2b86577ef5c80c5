//! many_worlds: a schedule for each world, in a schema of only what the worlds hold.

use ecs::prelude::*;
use harness::library::OURS;
use harness::ordinary::{combine, indices_in_world, size};
use harness::{Contender, Value};

use crate::loops::{Position, Velocity, advancing, fall, land};

#[derive(Schema)]
#[schema(components(Position, Velocity))]
struct Arena;

#[system]
fn falling(vel: &mut Velocity) {
    fall(vel);
}

#[system]
fn landing(vel: &mut Velocity, pos: &Position) {
    land(vel, pos);
}

pub fn contender() -> Contender {
    let arena = |number| {
        let mut world = new_world!(Arena);
        let movers =
            indices_in_world(number).map(|it| (Position::sample(it), Velocity::sample(it)));
        world.spawn_batch(movers);
        (world, tick!(Arena, [falling, advancing, landing]))
    };
    Contender::new(
        OURS,
        Vec::from_iter((0..size::WORLDS).map(arena)),
        |arenas| arenas.iter_mut().for_each(|(world, tick)| tick(world)),
        |arenas| combine(arenas.iter_mut().map(|(world, _)| checksum!(world, Position))),
    )
}
