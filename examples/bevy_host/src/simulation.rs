//! The simulation: a fountain whose drops rise, fall and vanish. It knows nothing of Bevy.

use ecs::prelude::*;
use ecs::{Random, Seed};

use crate::changes::Outbox;

pub const STEPS_PER_SECOND: f32 = 50.0;
const GRAVITY: f32 = 9.8;

/// `track` records each change, so that the mirror needn't look at what has stayed the same.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(track)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Component)]
pub struct Nozzle;

/// The simulation's input.
#[derive(Resource, Default)]
pub struct Tap {
    pub is_open: bool,
}

#[derive(Schema)]
#[schema(components(Position, Velocity, Nozzle), resources(Tap, Seed, Outbox))]
pub struct Fountain;

#[system]
fn spout(
    at: &Position,
    _: With<Nozzle>,
    tap: Res<Tap>,
    mut random: Random,
    mut drops: Spawn<(Position, Velocity)>,
) {
    if tap.is_open {
        drops.spawn((*at, Velocity { x: random.range(-1.0..1.0), y: random.range(3.0..4.0) }));
    }
}

#[system]
fn fall(me: Entity, at: &mut Position, velocity: &mut Velocity, mut drops: Despawn) {
    velocity.y -= GRAVITY / STEPS_PER_SECOND;
    at.x += velocity.x / STEPS_PER_SECOND;
    at.y += velocity.y / STEPS_PER_SECOND;
    if at.y < 0.0 {
        drops.despawn(me);
    }
}

// Bevy decides when a step is due, so the stage has no rate of its own.
schedule! { pub Step for Fountain { update: [spout, fall] } }

pub fn start() -> World<Fountain> {
    let mut world = World::new();
    world.spawn((Position { x: 0.0, y: 0.0 }, Nozzle));
    world
}
