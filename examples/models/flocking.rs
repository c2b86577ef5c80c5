//! Reynolds's flocking. The birds act one at a time, and each sees the moves before its own.

use ecs::space::{InSpace, InvalidSize, NeighboursMut, Space};
use ecs::{Random, Seed, Shuffled, prelude::*};
use glam::DVec2;

#[derive(Component, Clone, Copy)]
pub struct Position(pub DVec2);
#[derive(Component, Clone, Copy)]
pub struct Velocity(pub DVec2);
#[derive(Component, Clone, Copy)]
pub struct Bird {
    pub speed: f64,
    pub separation: f64,
    pub sight: f64,
    pub factors: [f64; 3],
}

impl InSpace for Position {
    type Vector = DVec2;

    fn position(&self) -> DVec2 {
        self.0
    }
}

/// The factors are for cohering, separating and matching.
pub const BIRD: Bird =
    Bird { speed: 1.0, separation: 1.0, sight: 5.0, factors: [0.03, 0.015, 0.05] };

#[derive(Schema)]
#[schema(components(Position, Velocity, Bird), resources(Space<Position>, Seed))]
pub struct Sky;

#[system]
fn fly(
    (me, at, velocity, bird): (Entity, &mut Position, &mut Velocity, &Bird),
    mut flock: NeighboursMut<Position, Velocity>,
    _: Shuffled,
) {
    let (seen, [cohere, separate, along]) = flock.sum_within(at.0, bird.sight, |other| {
        let crowds = f64::from(other.distance_squared < bird.separation * bird.separation);
        (1.0_f64, [other.offset, -other.offset * crowds, other.data.0])
    });
    let pull = cohere * bird.factors[0] + separate * bird.factors[1] + along * bird.factors[2];
    velocity.0 = ((velocity.0 + pull / seen.max(1.0)) / 2.0).normalize();
    at.0 = flock.space().confine(at.0 + velocity.0 * bird.speed);
    flock.update(me, at, *velocity);
}

schedule! { pub Step for Sky { update: [fly] } }

pub fn new(side: f64, birds: usize, bird: Bird, seed: u64) -> Result<World<Sky>, InvalidSize> {
    let mut world =
        World::with_resources((Space::<Position>::torus(DVec2::splat(side))?, Seed(seed)));
    let mut random = Random::new(seed);
    let mut point = |low, high| DVec2::new(random.range(low..high), random.range(low..high));
    world.spawn_batch(
        (0..birds).map(|_| (Position(point(0.0, side)), Velocity(point(-1.0, 1.0)), bird)),
    );
    Ok(world)
}
