//! The simulation. The same inputs give the same world on every machine, because it counts ticks
//! and not seconds, and takes its random numbers and trigonometry from `ecs`.

pub mod components;
mod content;
mod input;
mod rounds;
mod shells;
mod spray;
mod tanks;

use std::time::Duration;

use ecs::Seed;
use ecs::prelude::*;
use ecs::space::{CellGrid, Space};

use components::*;
pub use content::Content;
use input::Inputs;
pub use input::{Input, Request};
pub use rounds::{Mode, Phase, ROUNDS_TO_WIN, Score};

/// The time that one tick stands for.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(Schema)]
#[schema(
    components(Position, Velocity, Tile, Team, Health, Map, Tank, Turret, Spin, Weapon),
    components(Shell, Life, Drag, Glow, Trail, Burst),
    resources(Inputs, Content, Seed, Mode, Phase, Score, Space<Position>, CellGrid<Tile>),
    relations(PartOf),
    events(Hit)
)]
pub struct Arena;

schedule! {
    Tick for Arena {
        #[on_enter(Phase::Countdown(_))] set_up: [rounds::clear_field, rounds::build_map],
        #[in_state(Mode::Playing)] act: [
            #[in_state(Phase::Fight | Phase::RoundOver { .. })] tanks::drive,
            tanks::keep_apart,
            tanks::carry_turrets,
            tanks::aim,
            tanks::spin,
            #[in_state(Phase::Fight)] tanks::fire,
        ],
        #[in_state(Mode::Playing)] fly: [
            parallel[shells::slow_down, shells::age],
            shells::drift,
            shells::fly,
            shells::strike,
            shells::intercept,
            shells::leave_trails,
            tanks::take_hits,
            shells::burst,
            shells::remove_spent,
        ],
        #[in_state(Mode::Playing)] judge: [rounds::referee],
        requests: [rounds::grant_requests],
    }
}

/// The world and its schedule, which remembers the states that it has entered. A snapshot needs both.
pub struct Game {
    world: World<Arena>,
    tick: Tick,
}

impl Game {
    pub fn new(content: Content, seed: u64) -> Self {
        Self { world: empty_world(content, seed), tick: Tick::new() }
    }

    pub fn world(&self) -> &World<Arena> {
        &self.world
    }

    /// Runs one tick.
    pub fn advance(&mut self, inputs: [Input; 2]) -> Result<(), ecs::Error> {
        self.world.insert_resource(Inputs(inputs));
        self.tick.run(&mut self.world)
    }

    pub fn shells(&self) -> usize {
        self.world.view::<&Shell>().len()
    }

    pub fn particles(&self) -> usize {
        self.world.view_filtered::<&Life, Without<Shell>>().len()
    }
}

impl Clone for Game {
    fn clone(&self) -> Self {
        Self { world: self.world.clone(), tick: self.tick.clone() }
    }

    // `#[derive(Clone)]` would allocate a new world here. This reuses the memory of the old one.
    fn clone_from(&mut self, source: &Self) {
        self.world.clone_from(&source.world);
        self.tick.clone_from(&source.tick);
    }
}

fn empty_world(content: Content, seed: u64) -> World<Arena> {
    let grid = CellGrid::<Tile>::bounded([COLUMNS, ROWS]).expect("the field has cells");
    World::with_resources((content, Seed(seed), Space::<Position>::unbounded(), grid))
}
