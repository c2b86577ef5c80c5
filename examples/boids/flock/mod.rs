//! The flock as a module, with no clock, no I/O and no `std`. Its maths is arithmetic, square
//! roots and `libm`'s sines, which give the same bits on every platform.
//!
//! The unit of distance is how far a boid can see, and the unit of time is a tick.

mod grid;

use core::f32::consts::TAU;

use ecs::prelude::*;
use glam::Vec2;

use crate::random::Random;
use grid::Boid;
pub use grid::Grid;

const BOIDS_PER_CELL: f32 = 2.0;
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

#[derive(Schema)]
#[schema(components(Position, Velocity, Neighbours), resources(Sky, Grid))]
pub struct Boids;

#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Position(pub Vec2);

#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Velocity(pub Vec2);

/// How many others a boid saw when it last steered.
#[derive(Component, Clone, Copy, Debug)]
#[component(module = Boids)]
pub struct Neighbours(pub u32);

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
        let scale = libm::sqrtf(boids as f32 / BOIDS_PER_CELL / SKY_SHAPE.element_product());
        let size = (SKY_SHAPE * scale).max(Vec2::ONE);
        Self { size, frequency: (size / WAVELENGTH).ceil() * TAU / size, phase: 0.0 }
    }

    fn swirl_at(&self, position: Vec2) -> f32 {
        let angles = position * self.frequency + self.phase;
        // `f32::sin` may differ in its last bit from one platform to the next.
        libm::sinf(angles.x) * libm::sinf(angles.y) * SWIRL
    }
}

#[system]
fn survey(boids: Query<(&Position, &Velocity)>, mut grid: ResMut<Grid>) {
    grid.refill(boids.iter().map(|(at, velocity)| Boid { position: at.0, velocity: velocity.0 }));
}

#[system]
fn weather(mut sky: ResMut<Sky>) {
    sky.phase = (sky.phase + EDDY_DRIFT) % TAU;
}

/// Most of the work. A boid writes only its own components and sees the others through the
/// grid's copy, so the library is free to spread this over threads.
#[system(after = survey)]
fn steer(velocity: &mut Velocity, seen: &mut Neighbours, at: &Position, grid: Res<Grid>) {
    let (mut towards, mut along, mut away) = (Vec2::ZERO, Vec2::ZERO, Vec2::ZERO);
    seen.0 = 0;
    for other in grid.around(at.0) {
        let offset = other.position - at.0;
        let distance_squared = offset.length_squared();
        // The boid at no distance is this one.
        if 0.0 < distance_squared && distance_squared < 1.0 {
            seen.0 += 1;
            towards += offset;
            along += other.velocity - velocity.0;
            away -= offset / (distance_squared + 0.01);
        }
    }
    let crowd = seen.0.max(1) as f32;
    velocity.0 += (towards * COHESION + along * ALIGNMENT) / crowd + away * SEPARATION;
}

#[system]
fn drift(velocity: &mut Velocity, at: &Position, sky: Res<Sky>) {
    velocity.0 += velocity.0.perp() * sky.swirl_at(at.0);
}

/// A boid that leaves by one edge of the sky comes back by the opposite one.
#[system(after(steer, drift))]
fn fly(at: &mut Position, velocity: &mut Velocity, sky: Res<Sky>) {
    let speed = velocity.0.length().max(f32::EPSILON);
    velocity.0 *= speed.clamp(MIN_SPEED, MAX_SPEED) / speed;
    let next = at.0 + velocity.0;
    at.0 = next - (next / sky.size).floor() * sky.size;
}

systems! { pub Flocking: [parallel[survey, weather], steer, drift, fly] }

/// An endless supply of boids, anywhere in a sky of this size and heading any way.
pub fn scattered(size: Vec2, seed: u64) -> impl Iterator<Item = (Position, Velocity, Neighbours)> {
    let mut random = Random(seed);
    core::iter::repeat_with(move || {
        let position = random.point(Vec2::ZERO, size);
        let (sin, cos) = libm::sincosf(random.between(0.0, TAU));
        (Position(position), Velocity(Vec2::new(cos, sin) * MIN_SPEED), Neighbours(0))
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
