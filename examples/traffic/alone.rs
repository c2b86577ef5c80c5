//! The city in one process, with no MPI. `ranks.rs` has the same calls.

use std::error::Error;

use ecs::prelude::*;

use crate::census::Census;
use crate::city::{Car, City, Drive, Look, Position, Traffic};
use crate::cli::Outcome;

const SAVE: &str = "traffic.save";

#[derive(Schema)]
#[schema(include(Traffic), resources(ecs::Seed))]
pub struct Town;

schedule! {
    Tick for Town {
        update: [Look, Drive],
    }
}

pub struct Simulation {
    pub world: World<Town>,
    tick: Tick,
}

impl Simulation {
    pub fn new(cars: u32) -> Self {
        let city = City::holding(cars);
        let mut world = World::with_resources(city);
        world.spawn_batch(city.cars(cars));
        Self { world, tick: Tick::new() }
    }

    pub fn rank_and_size(&self) -> (usize, usize) {
        (0, 1)
    }

    pub fn agree(&self, outcome: Outcome) -> Outcome {
        outcome
    }

    pub fn advance(&mut self) -> Outcome {
        Ok(self.tick.run(&mut self.world)?)
    }

    pub fn checkpoint(&self) -> Outcome {
        Ok(ecs::save::write_file(SAVE, self.world.to_bytes()?)?)
    }

    pub fn restore(&mut self) -> Outcome {
        let bytes = std::fs::read(SAVE).map_err(|why| format!("can't read {SAVE}: {why}"))?;
        Ok(self.world.load(&bytes, ecs::save::Unknown::Refuse)?)
    }

    pub fn census(&self) -> Result<Census, Box<dyn Error>> {
        Ok(Census::of(self.world.view()))
    }

    pub fn cars(&self) -> Result<Vec<(Position, Car)>, Box<dyn Error>> {
        Ok(self.world.view::<(&Position, &Car)>().iter().map(|(at, car)| (*at, *car)).collect())
    }

    /// The messages and the bytes that have been exchanged.
    pub fn sent(&self) -> Result<[usize; 2], Box<dyn Error>> {
        Ok([0; 2])
    }
}
