//! The flock as a module, with no clock, no I/O and no `std`. Its maths is arithmetic, square
//! roots and `ecs::math`, which give the same bits on every platform.
//!
//! The unit of distance is how far a boid can see, and the unit of time is a tick.

use core::f32::consts::TAU;

use ecs::prelude::*;
use ecs::space::{InSpace, Neighbours, Space};
use ecs::{Random, math};
use glam::Vec2;

/// Boids for a unit of area.
const DENSITY: f32 = 2.0;
const SKY_SHAPE: Vec2 = Vec2::new(16.0, 10.0);
const MIN_SPEED: f32 = 0.08;
const MAX_SPEED: f32 = 0.12;
const COHESION: f32 = 0.008;
const ALIGNMENT: f32 = 0.1;
const SEPARATION: f32 = 0.0005;
/// The sharpest turn that an eddy gives a boid, in radians a tick.
const SWIRL: f32 = 0.03;
/// Roughly how far it is from one eddy to the next that turns the same way.
const WAVELENGTH: f32 = 42.0;
/// In radians a tick.
const EDDY_DRIFT: f32 = 0.004;

/// A schema that includes it also lists `Space<Position>`.
#[derive(Schema)]
#[schema(components(Position, Velocity, Crowd), resources(Sky))]
pub struct Boids;

#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Position(pub Vec2);

impl InSpace for Position {
    type Vector = Vec2;

    fn position(&self) -> Vec2 {
        self.0
    }
}

#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Velocity(pub Vec2);

/// How many others a boid saw when it last steered.
#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Crowd(pub u32);

/// The rectangle that the boids fly in, from the origin to `size`, and the eddies in its air.
#[derive(Resource)]
#[resource(module = Boids)]
pub struct Sky {
    pub size: Vec2,
    /// Radians for a unit of distance. Whole waves fit the sky, so its edges join up.
    frequency: Vec2,
    phase: f32,
}

impl Sky {
    /// A sky with room for this many boids.
    pub fn holding(boids: usize) -> Self {
        let scale = math::powf(boids as f32 / DENSITY / SKY_SHAPE.element_product(), 0.5);
        let size = (SKY_SHAPE * scale).max(Vec2::ONE);
        Self { size, frequency: (size / WAVELENGTH).ceil() * TAU / size, phase: 0.0 }
    }

    /// A boid that leaves by one edge of the sky comes back by the opposite one.
    pub fn space(&self) -> Space<Position> {
        Space::torus(self.size).expect("the sky has a size")
    }

    #[inline]
    fn swirl_at(&self, position: Vec2) -> f32 {
        let angles = position * self.frequency + self.phase;
        math::sin(angles.x) * math::sin(angles.y) * SWIRL
    }
}

#[system]
fn weather(mut sky: ResMut<Sky>) {
    sky.phase = (sky.phase + EDDY_DRIFT) % TAU;
}

/// Most of the work. A boid writes only its own components and sees copies of the others', so the
/// library is free to spread this over threads.
#[system]
fn steer(
    velocity: &mut Velocity,
    crowd: &mut Crowd,
    at: &Position,
    flock: Neighbours<Position, Velocity>,
) {
    let (seen, [towards, along, away]) = flock.sum_within(at.0, 1.0, |other| {
        (
            1,
            [
                other.offset,
                other.data.0 - velocity.0,
                -other.offset / (other.distance_squared + 0.01),
            ],
        )
    });
    crowd.0 = seen;
    velocity.0 += (towards * COHESION + along * ALIGNMENT) / seen.max(1) as f32 + away * SEPARATION;
}

#[system]
fn drift(velocity: &mut Velocity, at: &Position, sky: Res<Sky>) {
    velocity.0 += velocity.0.perp() * sky.swirl_at(at.0);
}

#[system(after(steer, drift))]
fn fly(at: &mut Position, velocity: &mut Velocity, space: Res<Space<Position>>) {
    let speed = velocity.0.length().max(f32::EPSILON);
    velocity.0 *= speed.clamp(MIN_SPEED, MAX_SPEED) / speed;
    at.0 = space.confine(at.0 + velocity.0);
}

systems! { pub Flocking: [parallel[weather, steer], drift, fly] }

/// An endless supply of boids, anywhere in a sky of this size and heading any way.
pub fn scattered(size: Vec2, seed: u64) -> impl Iterator<Item = (Position, Velocity, Crowd)> {
    let mut random = Random::new(seed);
    core::iter::repeat_with(move || {
        let position = Vec2::new(random.f32(), random.f32()) * size;
        let (sin, cos) = math::sin_cos(random.range(0.0..TAU));
        (Position(position), Velocity(Vec2::new(cos, sin) * MIN_SPEED), Crowd(0))
    })
}

/// The FNV-1a hash of every position and velocity.
pub fn checksum(boids: Query<(&Position, &Velocity)>) -> u64 {
    boids
        .iter()
        .flat_map(|(at, velocity)| [at.0.x, at.0.y, velocity.0.x, velocity.0.y])
        .flat_map(f32::to_le_bytes)
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
}
