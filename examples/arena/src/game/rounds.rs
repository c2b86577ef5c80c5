//! The course of a match: its states, the score, and a fresh map for each round.

use ecs::prelude::*;
use ecs::template::TemplateError;
use ecs::{Commands, Seed};
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::components::*;
use super::input::{Inputs, Request};
use super::{Arena, Content};

pub const ROUNDS_TO_WIN: u32 = 3;
const COUNTDOWN_TICKS: u32 = 90;
const ROUND_OVER_TICKS: u32 = 150;

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Playing,
    Paused,
}

/// A state apart from `Mode`, so that the end of a pause doesn't enter the round a second time.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// With the ticks that are left.
    Countdown(u32),
    Fight,
    /// A draw has no winner.
    RoundOver {
        winner: Option<Team>,
        ticks: u32,
    },
    MatchOver {
        winner: Team,
    },
}

impl Default for Phase {
    fn default() -> Self {
        Self::Countdown(COUNTDOWN_TICKS)
    }
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Score {
    pub wins: [u32; 2],
    /// The rounds of this match that are over, draws included.
    pub rounds: u32,
}

/// Weapons have no position, but go with their turrets, as `PartOf` cascades.
#[system]
pub fn clear_field(mut commands: Commands<Arena>) {
    commands.despawn_matching::<With<Position>>();
}

#[system]
pub fn build_map(
    content: Res<Content>,
    seed: Res<Seed>,
    score: Res<Score>,
    mut commands: Commands<Arena>,
) -> Result<(), TemplateError> {
    let maps = content.maps();
    let map = &maps[(seed.0.wrapping_add(score.rounds.into()) % maps.len() as u64) as usize];
    for (y, row) in (0..).zip(&map.rows) {
        for (x, symbol) in (0..).zip(row.chars()) {
            let Some(name) = map.legend.get(&symbol) else { continue };
            let (template, tile) = (content.get(name)?, Tile(IVec2::new(x, y)));
            let is_fixed = template.component::<Tank>().is_none();
            commands.spawn_template(template, (Position(tile.centre()), is_fixed.then_some(tile)));
        }
    }
    Ok(())
}

#[system]
pub fn referee(
    mut phase: ResMut<Phase>,
    mut score: ResMut<Score>,
    tanks: Query<&Team, With<Tank>>,
) {
    *phase = match *phase {
        Phase::Countdown(0) => Phase::Fight,
        Phase::Countdown(ticks) => Phase::Countdown(ticks - 1),
        Phase::Fight if tanks.len() < 2 => {
            let winner = tanks.iter().copied().next();
            if let Some(player) = winner.and_then(Team::player) {
                score.wins[player] += 1;
            }
            score.rounds += 1;
            Phase::RoundOver { winner, ticks: ROUND_OVER_TICKS }
        }
        Phase::RoundOver { winner, ticks: 0 } => match winner {
            Some(winner) if score.wins.contains(&ROUNDS_TO_WIN) => Phase::MatchOver { winner },
            _ => Phase::default(),
        },
        Phase::RoundOver { winner, ticks } => Phase::RoundOver { winner, ticks: ticks - 1 },
        unchanged @ (Phase::Fight | Phase::MatchOver { .. }) => unchanged,
    };
}

/// Either player can pause, and either can continue.
#[system]
pub fn grant_requests(
    inputs: Res<Inputs>,
    mut mode: ResMut<Mode>,
    mut phase: ResMut<Phase>,
    mut score: ResMut<Score>,
) {
    let is_asked = |request| inputs.0.iter().any(|input| input.request == request);
    if is_asked(Request::Pause) {
        *mode = Mode::Paused;
    } else if is_asked(Request::Continue) {
        *mode = Mode::Playing;
        if let Phase::MatchOver { .. } = *phase {
            (*phase, *score) = Default::default();
        }
    }
}
