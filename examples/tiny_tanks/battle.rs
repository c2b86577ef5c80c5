//! The world, the order of a tick, and who has won.

use std::f32::consts::PI;
use std::fmt;

use ecs::prelude::*;
use ecs::space::Space;
use ecs::{Random, Seed};
use glam::Vec2;

use crate::components::*;
use crate::systems::{aim, drive, expire, fire, grip, hit, travel, wreck};

const TREES: usize = 24;

#[derive(Schema)]
#[schema(
    components(Transform, Motion, Tracks, Hull, Turret, Waypoint),
    components(Bullet, Lifetime, Tree, Blast, Wreck),
    resources(Tally, Seed, Space<Transform>)
)]
pub struct TinyTanks;

schedule! {
    Tick for TinyTanks {
        manoeuvre: [parallel[drive, aim], grip, travel, fire],
        damage: [hit, wreck],
        tidy: [expire],
    }
}

pub struct Battle {
    pub world: World<TinyTanks>,
    pub ticks: u64,
    tick: Tick,
}

impl Battle {
    /// Red lines up in the west and Blue in the east, with a wood between them.
    pub fn new(tanks: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut world = World::with_resources((Seed(seed), Space::<Transform>::unbounded()));
        world.spawn_batch((0..TREES).map(|_| {
            let position = random_point(&mut random, Vec2::new(0.2, 0.0));
            (Transform { position, heading: 0.0 }, Tree)
        }));
        let sides = [(Team::Red, 3.0, 0.0), (Team::Blue, FIELD.x - 3.0, PI)];
        world.spawn_batch((0..tanks).map(|n| {
            let (team, x, heading) = sides[n % 2];
            let position = Vec2::new(x, FIELD.y * (n as f32 + 0.5) / tanks as f32);
            Tank::new(team, Transform { position, heading })
        }));
        Self { world, ticks: 0, tick: Tick::new() }
    }

    pub fn advance(&mut self) -> Result<(), ecs::Error> {
        self.ticks += 1;
        self.tick.run(&mut self.world)
    }

    pub fn summary(&self) -> Summary {
        let army =
            |team| Army { tanks: self.count::<()>(team), armed: self.count::<With<Turret>>(team) };
        let tally = *self.world.resource::<Tally>();
        Summary { ticks: self.ticks, red: army(Team::Red), blue: army(Team::Blue), tally }
    }

    fn count<F: ecs::FilterIn<TinyTanks>>(&self, team: Team) -> usize {
        self.world.view_filtered::<&Hull, F>().iter().filter(|hull| hull.team == team).count()
    }
}

#[derive(Debug, PartialEq)]
pub struct Army {
    pub tanks: usize,
    pub armed: usize,
}

#[derive(Debug, PartialEq)]
pub struct Summary {
    pub ticks: u64,
    pub red: Army,
    pub blue: Army,
    pub tally: Tally,
}

impl Summary {
    /// A team that can no longer shoot gives up.
    pub fn is_over(&self) -> bool {
        self.red.armed == 0 || self.blue.armed == 0
    }
}

impl fmt::Display for Army {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} left, {} armed", self.tanks, self.armed)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { ticks, red, blue, tally: Tally { shots, hits } } = self;
        let verdict = match (red.armed, blue.armed) {
            (1.., 0) => "Red wins",
            (0, 1..) => "Blue wins",
            _ => "No winner",
        };
        writeln!(f, "{verdict} after {ticks} ticks, {shots} shots and {hits} hits.")?;
        write!(f, "Red: {red}. Blue: {blue}.")
    }
}
