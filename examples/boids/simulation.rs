//! A world with nothing in it but the flock, and its schedule.

use ecs::prelude::*;
use ecs::space::Space;

use crate::flock::{self, Boids, Flocking, Position, Sky};

#[derive(Schema)]
#[schema(include(Boids), resources(Space<Position>))]
pub struct Aviary;

schedule! {
    Tick for Aviary {
        update: [Flocking],
    }
}

pub struct Simulation {
    pub world: World<Aviary>,
    tick: Tick,
}

impl Simulation {
    /// Scatters boids over a sky that grows with their number.
    pub fn new(boids: usize, seed: u64) -> Self {
        let sky = Sky::holding(boids);
        let flock = flock::scattered(sky.size, seed).take(boids);
        let mut world = World::with_resources((sky.space(), sky));
        world.spawn_batch(flock);
        Self { world, tick: Tick::new() }
    }

    pub fn advance(&mut self) -> Result<(), ecs::Error> {
        self.tick.run(&mut self.world)
    }

    pub fn checksum(&self) -> u64 {
        flock::checksum(self.world.view())
    }
}
