//! What things are made of. The files in `content/` give these their values.
//!
//! Lengths are in pixels of a 1280 by 720 window, times in ticks, and angles in radians.

use std::collections::BTreeMap;

use ecs::math;
use ecs::prelude::*;
use ecs::space::{InSpace, OnGrid};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

pub const COLUMNS: i32 = 32;
pub const ROWS: i32 = 17;
pub const TILE_SIZE: f32 = 40.0;
pub const TANK_RADIUS: f32 = 17.0;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Position(pub Vec2);

impl InSpace for Position {
    type Vector = Vec2;
    fn position(&self) -> Vec2 {
        self.0
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Velocity(pub Vec2);

/// Fills a cell of the field, so that tanks and shells can't pass.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tile(pub IVec2);

impl Tile {
    pub fn containing(point: Vec2) -> Self {
        Self((point / TILE_SIZE).floor().as_ivec2())
    }

    pub fn centre(self) -> Vec2 {
        (self.0.as_vec2() + 0.5) * TILE_SIZE
    }
}

impl OnGrid for Tile {
    type Vector = [i32; 2];
    fn cell(&self) -> [i32; 2] {
        self.0.to_array()
    }
    fn from_cell(cell: [i32; 2]) -> Self {
        Self(cell.into())
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Team {
    Blue,
    Orange,
    Neutral,
}

impl Team {
    /// The team of each player.
    pub const PLAYERS: [Team; 2] = [Team::Blue, Team::Orange];

    pub fn player(self) -> Option<usize> {
        Self::PLAYERS.iter().position(|&team| team == self)
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Health {
    pub full: u32,
    #[serde(default)]
    pub lost: u32,
}

impl Health {
    /// What is left, from 0 to 1.
    pub fn share(self) -> f32 {
        self.full.saturating_sub(self.lost) as f32 / self.full.max(1) as f32
    }
}

/// A field, drawn as text. The legend names the template that each character stands for.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Map {
    pub legend: BTreeMap<char, String>,
    pub rows: Vec<String>,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Tank {
    pub top_speed: f32,
    pub heading: f32,
}

/// Part of a tank or a sentry. Its own parts are weapons, of which it fires one.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turret {
    pub angle: f32,
    pub slot: u8,
    pub firing: bool,
}

/// Turns a turret that no player aims.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Spin(pub f32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Weapon {
    pub name: String,
    pub slot: u8,
    pub reload: u16,
    #[serde(default)]
    pub ready_in: u16,
    pub sprays: Vec<Spray>,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Shell {
    pub damage: u32,
    pub bounces: u32,
}

/// How long a shell or a particle lasts.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Life {
    pub span: u16,
    #[serde(default)]
    pub age: u16,
}

impl Life {
    pub fn end(&mut self) {
        self.age = self.span;
    }

    pub fn is_over(self) -> bool {
        self.age >= self.span
    }
}

/// The share of its speed that a thing loses in each tick.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Drag(pub f32);

/// How a shell or a particle looks. Without a colour, it has its team's.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Glow {
    pub radius: f32,
    pub colour: Option<[u8; 3]>,
}

/// What a shell gives off in every tick.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Trail(pub Spray);

/// What a thing gives off when its life or its health runs out.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Burst(pub Vec<Spray>);

/// Some instances of a template, which fly apart.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spray {
    pub of: String,
    pub count: u16,
    /// The least and the most.
    pub speed: (f32, f32),
    /// The angle that they scatter over. Without one, they make an even ring.
    pub arc: Option<f32>,
}

#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct PartOf;

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(target = victim)]
pub struct Hit {
    pub victim: Entity,
    pub damage: u32,
}

/// `Vec2::from_angle` calls the platform's sine, whose last bit may differ between the peers.
pub fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = math::sin_cos(angle);
    Vec2::new(cos, sin)
}

pub fn angle_of(vector: Vec2) -> f32 {
    math::atan2(vector.y, vector.x)
}
