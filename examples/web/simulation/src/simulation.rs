//! The world and its two schedules: one that listens even while paused, and one that can be stepped.

use ecs::HasEvent;
use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::space::Space;

use crate::flock::{self, Boids, Flocking, Position, Sky};
use crate::host;
use crate::input::{Answers, Click, Populate, Scare, Selected, Startled, flee};

#[derive(Schema)]
#[schema(include(Boids), resources(Space<Position>), components(Selected, Startled), events(Click, Scare, Populate))]
pub struct Page;

schedule! { Listen for Page { input: [Answers] } }
schedule! { pub Tick for Page { update: [flee, Flocking] } }

pub struct Simulation {
    pub stepper: Stepper<Tick>,
    listen: Listen,
    pub paused: bool,
    /// How many ticks have started.
    pub ticks: u64,
    /// The place in the list of the system that last ran, while a tick is under way.
    pub stepped: Option<usize>,
}

impl Simulation {
    pub fn new(boids: usize, seed: u64) -> Self {
        let sky = Sky::holding(boids);
        let flock = flock::scattered(sky.size, seed).take(boids);
        let mut world = World::with_resources((sky.space(), sky));
        world.set_clock(host::clock);
        world.spawn_batch(flock);
        let stepper = Stepper::new(Tick::new(), world);
        Self { stepper, listen: Listen::new(), paused: false, ticks: 0, stepped: None }
    }

    /// Sends an event and answers it. A world can't be changed within a tick, so one that is
    /// under way is finished first.
    pub fn send<E: Event>(&mut self, event: E) -> Result<(), ecs::Error>
    where
        Page: HasEvent<E>,
    {
        if self.stepped.is_some() {
            self.run_tick()?;
        }
        let (_, world) = self.stepper.parts_mut().expect("no tick is under way");
        world.send(event)?;
        self.listen.run(world)
    }

    /// Runs the rest of this tick, or else the whole of the next.
    pub fn run_tick(&mut self) -> Result<(), ecs::Error> {
        self.start_if_between_ticks();
        self.stepped = None;
        self.stepper.run()
    }

    pub fn run_system(&mut self) -> Result<(), ecs::Error> {
        self.start_if_between_ticks();
        self.stepped = self.stepper.step()?.map(|stepped| stepped.position);
        // Ending the tick would otherwise take a step of its own, in which nothing moves.
        if self.stepped == Some(self.stepper.profile().systems.len() - 1) {
            self.run_tick()?;
        }
        Ok(())
    }

    /// Each tick gets a profile of its own.
    fn start_if_between_ticks(&mut self) {
        if let Some((tick, _)) = self.stepper.parts_mut() {
            tick.set_profiling(true);
            self.ticks += 1;
        }
    }
}
