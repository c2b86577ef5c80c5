//! What a player can do in one tick. It is all that the peers tell each other about the game.

use std::f32::consts::TAU;

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::components::Team;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Right and down, each from -1 to 1.
    pub drive: [i8; 2],
    /// The turret's direction, in 65,536ths of a turn.
    pub aim: u16,
    pub slot: u8,
    pub fire: bool,
    pub request: Request,
}

/// Pausing is an input like any other, so both peers pause in the same tick. It is no toggle,
/// because ggrs guesses that a late input repeats the last one, and both players may ask at once.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Request {
    #[default]
    Nothing,
    Pause,
    /// Ends a pause, or starts another match after the last round.
    Continue,
}

impl Input {
    const AIM_STEP: f32 = TAU / 65_536.0;

    pub fn aimed_at(self, angle: f32) -> Self {
        Self { aim: (angle / Self::AIM_STEP) as i32 as u16, ..self }
    }

    pub fn angle(self) -> f32 {
        f32::from(self.aim) * Self::AIM_STEP
    }
}

/// It is set before each tick, so it is no part of the state to compare.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Inputs(pub [Input; 2]);

impl Inputs {
    pub fn of(&self, team: Team) -> Input {
        team.player().map_or_else(Input::default, |player| self.0[player])
    }
}
