use glam::DVec3;
use hecs::{Entity, World};

use super::Streams;
use crate::n_body::{self, DT, Mass, Position, SOFTENING, Velocity};
use crate::particles::{self, Particle};

/// Copies the bodies to a list, and takes each pair once. It returns the last energy too.
pub fn n_body(count: usize, seed: u64, steps: u32) -> (World, f64) {
    let (mut world, mut bodies, mut energy) = (World::new(), Vec::new(), 0.0);
    world.spawn_batch(n_body::bodies(count, seed));
    for _ in 0..steps {
        bodies.clear();
        bodies.extend(
            world
                .query_mut::<(&Position, &Mass)>()
                .into_iter()
                .map(|(at, mass)| (at.0, mass.0, DVec3::ZERO)),
        );
        energy = 0.0;
        let mut rest = &mut bodies[..];
        for (at, velocity) in world.query_mut::<(&mut Position, &mut Velocity)>() {
            let &mut (_, mass, mut pull) = rest.split_off_first_mut().unwrap();
            let mut depth = 0.0;
            for (there, their_mass, their_pull) in &mut *rest {
                let offset = *there - at.0;
                let nearness = 1.0 / (offset.length_squared() + SOFTENING).sqrt();
                let force = offset * (nearness * nearness * nearness);
                pull += force * *their_mass;
                *their_pull -= force * mass;
                depth += *their_mass * nearness;
            }
            energy += mass * (velocity.0.length_squared() / 2.0 - depth);
            velocity.0 += pull * DT;
            at.0 += velocity.0 * DT;
        }
    }
    (world, energy)
}

pub fn digest_bodies((world, energy): &mut (World, f64)) -> u64 {
    n_body::digest_of(world.query_mut::<&Position>().into_iter().map(|at| at.0), *energy)
}

/// It returns the last energy too.
pub fn particles(count: usize, seed: u64, steps: u32) -> (World, f64) {
    let (mut world, mut energy) = (World::new(), 0.0);
    world.spawn_batch(particles::scattered(count, seed).map(|particle| (particle,)));
    for step in 0..steps {
        let streams = Streams::new(seed, "particles", "kick", step);
        let all = world.query_mut::<(Entity, &mut Particle)>().into_iter();
        energy = all.map(|(me, it)| f64::from(it.step(&mut streams.of(me), f32::sin_cos))).sum();
    }
    (world, energy)
}

pub fn digest_particles((world, energy): &mut (World, f64)) -> u64 {
    particles::digest_of(world.query_mut::<&Particle>().into_iter().copied(), *energy)
}
