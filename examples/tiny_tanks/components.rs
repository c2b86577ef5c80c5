//! What things are made of. Distances are in columns, angles in radians and times in ticks.

use ecs::prelude::*;
use glam::Vec2;

use crate::random::Random;

/// The size of the battlefield.
pub const FIELD: Vec2 = Vec2::new(76.0, 36.0);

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

#[derive(Component)]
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

/// Each entity rolls its own dice, so no roll depends on which thread got there first.
#[derive(Component)]
pub struct Dice(pub Random);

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

#[derive(Bundle)]
pub struct Tank {
    transform: Transform,
    motion: Motion,
    hull: Hull,
    tracks: Tracks,
    turret: Turret,
    waypoint: Waypoint,
    dice: Dice,
}

impl Tank {
    pub fn new(team: Team, transform: Transform, seed: u64) -> Self {
        Self {
            transform,
            motion: Motion::default(),
            hull: Hull { team, armour: 5 },
            tracks: Tracks::default(),
            turret: Turret { angle: transform.heading, reload: 0, on_target: false },
            waypoint: Waypoint(transform.position),
            dice: Dice(Random(seed)),
        }
    }
}

#[derive(Bundle)]
pub struct Shot {
    transform: Transform,
    motion: Motion,
    bullet: Bullet,
    lifetime: Lifetime,
    dice: Dice,
}

impl Shot {
    pub const RANGE: f32 = 28.0;

    pub fn new(team: Team, transform: Transform, seed: u64) -> Self {
        Self {
            transform,
            motion: Motion { speed: 1.0, turn: 0.0 },
            bullet: Bullet { team },
            lifetime: Lifetime(Self::RANGE as u32),
            dice: Dice(Random(seed)),
        }
    }
}
