//! The flocking of `examples/models`, where every bird sees the previous step.

use ecs::prelude::*;
use ecs::space::Neighbours;

use crate::flocking::{Bird, Position, Sky, Velocity};

#[system]
fn fly_together(
    at: &mut Position,
    velocity: &mut Velocity,
    bird: &Bird,
    flock: Neighbours<Position, Velocity>,
) {
    let (seen, [cohere, separate, along]) = flock.sum_within(at.0, bird.sight, |other| {
        let crowds = f64::from(other.distance_squared < bird.separation * bird.separation);
        (1.0_f64, [other.offset, -other.offset * crowds, other.data.0])
    });
    let pull = cohere * bird.factors[0] + separate * bird.factors[1] + along * bird.factors[2];
    velocity.0 = ((velocity.0 + pull / seen.max(1.0)) / 2.0).normalize();
    at.0 = flock.space().confine(at.0 + velocity.0 * bird.speed);
}

schedule! { pub Step for Sky { update: [fly_together] } }
