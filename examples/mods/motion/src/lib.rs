//! Movement along a road. Both the game and the mod build on this module.

use ecs::prelude::*;

/// What an application includes to use this module.
#[derive(Schema)]
#[schema(components(Position, Velocity))]
pub struct Motion;

/// The distance along the road.
#[derive(Component, Clone, Copy)]
#[component(module = Motion)]
pub struct Position(pub f32);

/// The distance covered in a tick.
#[derive(Component, Clone, Copy)]
#[component(module = Motion)]
pub struct Velocity(pub f32);

/// Moves everything that has a velocity.
#[system]
pub fn travel(at: &mut Position, velocity: &Velocity) {
    at.0 += velocity.0;
}
