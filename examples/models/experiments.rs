//! For each model: the parameter that is swept, and what is measured at the end of a run.

use std::error::Error;
use std::ops::RangeInclusive;

use ecs::prelude::*;
use ecs::space::Neighbours;
use ecs::{Plan, Schedule, Threading};

use crate::flocking::{self, BIRD, Bird, Position};
use crate::schelling::{self, Happy};
use crate::wolf_sheep::{self, Sheep, Wolf};

pub type Failure = Box<dyn Error + Send + Sync>;

pub struct Experiment {
    pub model: &'static str,
    pub parameter: &'static str,
    /// The values that are swept unless others are given.
    pub values: RangeInclusive<u16>,
    pub steps: u32,
    pub measures: &'static [&'static str],
    /// Gives each measure, for a value of the parameter, a seed and a number of steps.
    pub run: fn(u16, u64, u32) -> Result<Vec<f64>, Failure>,
}

pub const EXPERIMENTS: [Experiment; 3] = [
    Experiment {
        model: "wolf-sheep",
        parameter: "regrowth",
        values: 1..=30,
        steps: 100,
        measures: &["sheep", "wolves"],
        run: |regrowth, seed, steps| {
            let settings = wolf_sheep::Settings {
                side: 100,
                regrowth,
                counts: [1000, 500],
                breeding: [0.4, 0.2],
            };
            let world =
                after(steps, &mut wolf_sheep::Step::new(), wolf_sheep::new(settings, seed)?)?;
            Ok(vec![world.view::<&Sheep>().count() as f64, world.view::<&Wolf>().count() as f64])
        },
    },
    Experiment {
        model: "schelling",
        parameter: "needed",
        values: 0..=24,
        steps: 20,
        measures: &["share happy"],
        run: |needed, seed, steps| {
            let settings =
                schelling::Settings { side: 100, agents: 8000, radius: 2, needed: needed.into() };
            let world = after(steps, &mut schelling::Step::new(), schelling::new(settings, seed)?)?;
            let happy = world.view::<&Happy>().iter().filter(|happy| happy.0).count();
            Ok(vec![happy as f64 / world.len() as f64])
        },
    },
    Experiment {
        model: "flocking",
        parameter: "sight",
        values: 0..=30,
        steps: 100,
        measures: &["birds within 5"],
        run: |sight, seed, steps| {
            let start = flocking::new(150.0, 400, Bird { sight: sight.into(), ..BIRD }, seed)?;
            let mut world = after(steps, &mut flocking::Step::new(), start)?;
            Ok(vec![world.run_with::<crowding>(())])
        },
    },
];

#[system]
fn crowding(birds: Query<&Position>, flock: Neighbours<Position>) -> f64 {
    2.0 * flock.pairs(5.0).count() as f64 / birds.count() as f64
}

/// A sweep keeps the cores busy with whole worlds, so each world stays on one thread.
fn after<P: Plan>(
    steps: u32,
    step: &mut Schedule<P>,
    mut world: World<P::Schema>,
) -> Result<World<P::Schema>, ecs::Error> {
    world.set_threading(Threading::Single);
    (0..steps).try_for_each(|_| step.run(&mut world))?;
    Ok(world)
}
