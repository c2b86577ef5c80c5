//! The city over MPI ranks: the same systems, and one more that reads the ghosts.

use std::error::Error;

use ecs::mpi::{Cluster, Ghosts, GlobalId, Grid, Located, Shard};
use ecs::prelude::*;

use crate::census::Census;
use crate::city::{Car, City, Drive, Look, Position, Roads, TOP_SPEED, Traffic};
use crate::cli::Outcome;

const CHECKPOINT: &str = "traffic-checkpoint";

#[derive(Schema)]
#[schema(include(Traffic), components(GlobalId), resources(Ghosts<Position>, ecs::Seed))]
pub struct District;

#[system]
fn look_over_border(ghosts: Res<Ghosts<Position>>, mut roads: ResMut<Roads>) {
    ghosts.iter().for_each(|(_, at)| roads.take(*at));
}

schedule! {
    Tick for District {
        update: [Look, look_over_border, Drive],
    }
}

impl Located<2> for Position {
    fn location(&self) -> [f64; 2] {
        [self.x.into(), self.y.into()]
    }
}

pub struct Simulation<'c> {
    pub world: World<District>,
    tick: Tick,
    cluster: &'c Cluster,
    shard: Shard<'c, District, Grid<Position, 2>>,
    sent: [usize; 2],
}

impl<'c> Simulation<'c> {
    pub fn new(cluster: &'c Cluster, cars: u32) -> Result<Self, Box<dyn Error>> {
        let city = City::holding(cars);
        let mut world = World::with_resources(city);
        let mut shard = divide(cluster, &mut world)?;
        for (at, car) in city.cars(cars) {
            if shard.owns(&at) {
                world.try_spawn((GlobalId::new(car.plate.into()), at, car))?;
            }
        }
        shard.exchange(&mut world)?;
        Ok(Self { world, tick: Tick::new(), cluster, shard, sent: [0; 2] })
    }

    pub fn rank_and_size(&self) -> (usize, usize) {
        (self.cluster.rank(), self.cluster.size())
    }

    pub fn agree(&self, outcome: Outcome) -> Outcome {
        Ok(self.cluster.agree(outcome)?)
    }

    pub fn advance(&mut self) -> Outcome {
        let exchanged = self.shard.step(&mut self.world, |world| self.tick.run(world))?;
        self.sent = [self.sent[0] + exchanged.messages, self.sent[1] + exchanged.bytes];
        Ok(())
    }

    pub fn checkpoint(&self) -> Outcome {
        Ok(self.shard.checkpoint(&self.world, CHECKPOINT)?)
    }

    pub fn restore(&mut self) -> Outcome {
        let planned = self.world.resource::<City>().blocks;
        self.shard.restore(&mut self.world, CHECKPOINT)?;
        // The checkpoint's city may be of another size than the one that was divided.
        if self.world.resource::<City>().blocks != planned {
            self.shard = divide(self.cluster, &mut self.world)?;
            self.shard.exchange(&mut self.world)?;
        }
        Ok(())
    }

    pub fn census(&self) -> Result<Census, Box<dyn Error>> {
        Ok(self.cluster.reduce(&Census::of(self.world.view()), Census::plus)?)
    }

    pub fn cars(&self) -> Result<Vec<(Position, Car)>, Box<dyn Error>> {
        let own = self.world.view::<(&Position, &Car)>();
        let own: Vec<_> = own.iter().map(|(at, car)| (*at, *car)).collect();
        Ok(self.cluster.gather(&own)?.concat())
    }

    /// The messages and the bytes that have been exchanged, by all ranks.
    pub fn sent(&self) -> Result<[usize; 2], Box<dyn Error>> {
        Ok(self.cluster.reduce(&self.sent, |a, b| [a[0] + b[0], a[1] + b[1]])?)
    }
}

/// Gives each rank a rectangle of the city, and a view as far beyond it as a driver looks.
fn divide<'c>(
    cluster: &'c Cluster,
    world: &mut World<District>,
) -> Result<Shard<'c, District, Grid<Position, 2>>, ecs::mpi::Error> {
    // The grid starts between two streets, since every car of a street along a border is a ghost.
    let start = f64::from(crate::city::BLOCK) / 2.0;
    let end = start + f64::from(world.resource::<City>().side());
    let grid = Grid::new([start; 2], [end; 2], TOP_SPEED.into(), cluster.size())?.wrapping();
    Shard::builder(cluster, grid).mirror::<Position>().build(world)
}
