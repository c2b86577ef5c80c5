//! Particles in the potential 2 - cos x - cos y, with friction and two uniform kicks.

use ecs::prelude::*;
use ecs::{Combine, Random, Reduce, Seed, math};

use crate::{digest_all, rounded};

#[derive(Component, Clone, Copy)]
pub struct Particle {
    x: f32,
    y: f32,
    vx: f32,
    vy: f32,
}

impl Particle {
    /// Takes a step, and returns the energy from before it.
    #[inline(always)]
    pub fn step(&mut self, random: &mut Random, sin_cos: impl Fn(f32) -> (f32, f32)) -> f32 {
        const DT: f32 = 0.05;
        const FRICTION: f32 = 0.1;
        const KICK: f32 = 0.2;
        let ((sin_x, cos_x), (sin_y, cos_y)) = (sin_cos(self.x), sin_cos(self.y));
        let energy = (self.vx * self.vx + self.vy * self.vy) / 2.0 + (2.0 - cos_x - cos_y);
        self.vx += KICK * (random.f32() - 0.5) - DT * (sin_x + FRICTION * self.vx);
        self.vy += KICK * (random.f32() - 0.5) - DT * (sin_y + FRICTION * self.vy);
        self.x += self.vx * DT;
        self.y += self.vy * DT;
        energy
    }
}

#[derive(Resource, Default)]
pub struct Energy(f32);

impl Combine for Energy {
    fn combine(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[derive(Schema)]
#[schema(components(Particle), resources(Energy, Seed))]
pub struct Gas;

#[system]
fn reset(mut energy: ResMut<Energy>) {
    energy.0 = 0.0;
}

#[system]
fn kick(particle: &mut Particle, mut random: Random, mut energy: Reduce<Energy>) {
    energy.add(Energy(particle.step(&mut random, math::sin_cos)));
}

schedule! { pub Step for Gas { update: [reset, kick] } }

pub fn scattered(count: usize, seed: u64) -> impl Iterator<Item = Particle> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| Particle {
        x: random.range(-3.0..3.0),
        y: random.range(-3.0..3.0),
        vx: 0.0,
        vy: 0.0,
    })
}

pub fn new(count: usize, seed: u64) -> World<Gas> {
    let mut world = World::with_resources(Seed(seed));
    world.spawn_batch(scattered(count, seed));
    world
}

/// The contenders' sines differ in their last bits, so this compares means. Each position has a
/// weight of its own, so a particle that got another's kicks would show.
pub fn digest_of(particles: impl ExactSizeIterator<Item = Particle>, energy: f64) -> u64 {
    let count = particles.len() as f64;
    let weighted = particles.enumerate().map(|(nth, it)| f64::from(it.x + it.y) * (nth % 7) as f64);
    digest_all(
        [[rounded(weighted.sum::<f64>() / count, 5), rounded(energy / count, 4)]].into_iter(),
    )
}

pub fn digest(world: &mut World<Gas>) -> u64 {
    let particles = Vec::from_iter(world.view::<&Particle>().iter().map(|it| *it));
    digest_of(particles.into_iter(), world.resource::<Energy>().0.into())
}
