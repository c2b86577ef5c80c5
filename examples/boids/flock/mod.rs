//! The simulation, with no clock and no I/O. Its only maths is arithmetic and square roots,
//! which give the same bits on every platform.
//!
//! The unit of distance is how far a boid can see, and the unit of time is a tick.

mod grid;

use ecs::prelude::*;
use glam::Vec2;

use crate::random::Random;
use grid::{Boid, Grid};

const BOIDS_PER_CELL: f32 = 2.0;
const MIN_SPEED: f32 = 0.04;
const MAX_SPEED: f32 = 0.1;
const COHESION: f32 = 0.004;
const ALIGNMENT: f32 = 0.1;
const SEPARATION: f32 = 0.001;

#[derive(Component, Clone, Copy)]
pub struct Position(pub Vec2);

#[derive(Component, Clone, Copy)]
pub struct Velocity(pub Vec2);

/// The square that the boids fly in, from the origin to `(side, side)`.
#[derive(Resource)]
pub struct Sky {
    pub side: f32,
}

#[derive(Schema)]
#[schema(components(Position, Velocity), resources(Sky, Grid))]
pub struct Boids;

#[system]
fn survey(boids: Query<(&Position, &Velocity)>, mut grid: ResMut<Grid>) {
    grid.refill(boids.iter().map(|(at, velocity)| Boid { position: at.0, velocity: velocity.0 }));
}

/// Nearly all of the work. A boid writes only its own velocity and sees the others through the
/// grid's copy, so the library is free to spread this over threads.
#[system(after = survey)]
fn steer(velocity: &mut Velocity, at: &Position, grid: Res<Grid>) {
    let (mut seen, mut towards, mut along, mut away) = (0.0, Vec2::ZERO, Vec2::ZERO, Vec2::ZERO);
    for other in grid.around(at.0) {
        let offset = other.position - at.0;
        let distance_squared = offset.length_squared();
        // The boid at no distance is this one.
        if 0.0 < distance_squared && distance_squared < 1.0 {
            seen += 1.0;
            towards += offset;
            along += other.velocity - velocity.0;
            away -= offset / (distance_squared + 0.01);
        }
    }
    if seen > 0.0 {
        let wish = velocity.0 + (towards * COHESION + along * ALIGNMENT) / seen + away * SEPARATION;
        velocity.0 = wish.normalize_or_zero() * wish.length().clamp(MIN_SPEED, MAX_SPEED);
    }
}

/// A boid that leaves by one edge of the sky comes back by the opposite one.
#[system(after = steer)]
fn fly(at: &mut Position, velocity: &Velocity, sky: Res<Sky>) {
    let next = at.0 + velocity.0;
    at.0 = next - (next / sky.side).floor() * sky.side;
}

schedule! {
    Tick for Boids {
        update: [survey, steer, fly],
    }
}

pub struct Flock {
    pub world: World<Boids>,
    tick: Tick,
}

impl Flock {
    /// Scatters boids over a sky that grows with their number.
    pub fn new(boids: usize, seed: u64) -> Self {
        let side = (boids as f32 / BOIDS_PER_CELL).sqrt().ceil().max(1.0);
        let mut world = World::with_resources((Sky { side }, Grid::new(side as usize)));
        let mut random = Random(seed);
        world.spawn_batch((0..boids).map(|_| {
            let position = random.point(Vec2::ZERO, Vec2::splat(side));
            let heading = random.point(Vec2::NEG_ONE, Vec2::ONE).normalize_or(Vec2::X);
            (Position(position), Velocity(heading * MIN_SPEED))
        }));
        Self { world, tick: Tick::new() }
    }

    pub fn advance(&mut self) -> Result<(), ecs::Error> {
        self.tick.run(&mut self.world)
    }

    /// The FNV-1a hash of every position and velocity.
    pub fn checksum(&self) -> u64 {
        self.world
            .view::<(&Position, &Velocity)>()
            .iter()
            .flat_map(|(at, velocity)| [at.0.x, at.0.y, velocity.0.x, velocity.0.y])
            .flat_map(f32::to_le_bytes)
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            })
    }
}
