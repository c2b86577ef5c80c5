//! What things are made of. Distances are in columns, angles in radians and times in ticks.

use ecs::prelude::*;
use ecs::space::InSpace;
use ecs::{Combine, Random};
use glam::Vec2;

/// The size of the battlefield.
pub const FIELD: Vec2 = Vec2::new(76.0, 36.0);

/// A point of the battlefield that is at least this share of its size from the edges.
pub fn random_point(random: &mut Random, margin: Vec2) -> Vec2 {
    FIELD * Vec2::from(margin.to_array().map(|margin| random.range(margin..1.0 - margin)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Team {
    Red,
    Blue,
}

// Small `Copy` structs of scalars, like the next three, are stored as an array for each scalar.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub position: Vec2,
    pub heading: f32,
}

impl InSpace for Transform {
    type Vector = Vec2;

    fn position(&self) -> Vec2 {
        self.position
    }
}

#[derive(Component, Clone, Copy, Default)]
pub struct Motion {
    pub speed: f32,
    pub turn: f32,
}

/// The speed of each of a tank's two tracks.
#[derive(Component, Clone, Copy, Default)]
pub struct Tracks {
    pub left: f32,
    pub right: f32,
}

#[derive(Component, Clone, Copy)]
pub struct Hull {
    pub team: Team,
    pub armour: u32,
}

/// A destroyed turret is disabled, which hides it from every system that asks for one.
#[derive(Component)]
#[component(toggle, requires(Hull))]
pub struct Turret {
    pub angle: f32,
    pub reload: u32,
    pub on_target: bool,
}

/// Where a tank is driving to.
#[derive(Component)]
pub struct Waypoint(pub Vec2);

#[derive(Component)]
pub struct Bullet {
    pub team: Team,
}

/// The ticks until the entity disappears.
#[derive(Component)]
pub struct Lifetime(pub u32);

#[derive(Component)]
pub struct Tree;

#[derive(Component)]
pub struct Blast;

#[derive(Component)]
pub struct Wreck;

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub shots: u64,
    pub hits: u64,
}

impl Combine for Tally {
    fn combine(&mut self, other: Self) {
        (self.shots, self.hits) = (self.shots + other.shots, self.hits + other.hits);
    }
}

#[derive(Bundle)]
pub struct Tank {
    transform: Transform,
    motion: Motion,
    hull: Hull,
    tracks: Tracks,
    turret: Turret,
    waypoint: Waypoint,
}

impl Tank {
    pub fn new(team: Team, transform: Transform) -> Self {
        Self {
            transform,
            motion: Motion::default(),
            hull: Hull { team, armour: 5 },
            tracks: Tracks::default(),
            turret: Turret { angle: transform.heading, reload: 0, on_target: false },
            waypoint: Waypoint(transform.position),
        }
    }
}

#[derive(Bundle)]
pub struct Shot {
    transform: Transform,
    motion: Motion,
    bullet: Bullet,
    lifetime: Lifetime,
}

impl Shot {
    pub const RANGE: f32 = 28.0;

    pub fn new(team: Team, transform: Transform) -> Self {
        Self {
            transform,
            motion: Motion { speed: 1.0, turn: 0.0 },
            bullet: Bullet { team },
            lifetime: Lifetime(Self::RANGE as u32),
        }
    }
}
