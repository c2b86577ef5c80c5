//! Bodies that all attract each other, as docs/guide/space.md teaches it.

use ecs::prelude::*;
use ecs::space::{InSpace, Neighbours, Space};
use ecs::{Combine, Random, Reduce};
use glam::DVec3;

use crate::{digest_all, rounded};

pub const DT: f64 = 0.01;
pub const SOFTENING: f64 = 0.01;

#[derive(Component, Clone, Copy)]
pub struct Position(pub DVec3);
#[derive(Component, Clone, Copy)]
pub struct Velocity(pub DVec3);
#[derive(Component, Clone, Copy)]
pub struct Mass(pub f64);
#[derive(Resource, Default)]
pub struct Energy(f64);

impl InSpace for Position {
    type Vector = DVec3;

    fn position(&self) -> DVec3 {
        self.0
    }
}

impl Combine for Energy {
    fn combine(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[derive(Schema)]
#[schema(components(Position, Velocity, Mass), resources(Space<Position>, Energy))]
pub struct Cluster;

#[system]
fn reset(mut energy: ResMut<Energy>) {
    energy.0 = 0.0;
}

#[system]
fn attract(
    at: &mut Position,
    velocity: &mut Velocity,
    mass: &Mass,
    others: Neighbours<Position, Mass>,
    mut energy: Reduce<Energy>,
) {
    let (pull, depth) = others.sum_within(at.0, f64::INFINITY, |other| {
        let nearness = 1.0 / (other.distance_squared + SOFTENING).sqrt();
        let depth = other.data.0 * nearness;
        (other.offset * (depth * nearness * nearness), depth)
    });
    energy.add(Energy(mass.0 * (velocity.0.length_squared() - depth) / 2.0));
    velocity.0 += pull * DT;
    at.0 += velocity.0 * DT;
}

schedule! { pub Step for Cluster { update: [reset, attract] } }

pub fn bodies(count: usize, seed: u64) -> impl Iterator<Item = (Position, Velocity, Mass)> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| {
        let [at, velocity] =
            [1.0, 0.1].map(|most| DVec3::from([(); 3].map(|()| random.range(-most..most))));
        (Position(at), Velocity(velocity), Mass(random.range(0.5..1.5) / count as f64))
    })
}

pub fn new(count: usize, seed: u64) -> World<Cluster> {
    let mut world = World::with_resources(Space::<Position>::unbounded());
    world.spawn_batch(bodies(count, seed));
    world
}

pub fn digest_of(positions: impl Iterator<Item = DVec3>, energy: f64) -> u64 {
    digest_all(
        positions.chain([DVec3::splat(energy)]).map(|at| at.to_array().map(|it| rounded(it, 8))),
    )
}

pub fn digest(world: &mut World<Cluster>) -> u64 {
    digest_of(world.view::<&Position>().iter().map(|at| at.0), world.resource::<Energy>().0)
}
