//! What is written over the field: health, score, weapons and banners.

use ecs::prelude::*;
use macroquad::prelude::*;

use super::style::{self, BACKGROUND, FAINT, FIELD_HEIGHT, PANEL, TEXT, WIDTH, team_colour};
use crate::game::components::{Health, PartOf, Tank, Team, Turret, Weapon};
use crate::game::{Arena, Game, Phase, ROUNDS_TO_WIN, Score};
use crate::net::Peer;

pub fn draw(game: &Game, player: usize, peer: Option<&Peer>) {
    draw_standing(game.world(), player);
    draw_weapons(game.world(), Team::PLAYERS[player]);

    let mut status = format!("{} shells  {} particles", game.shells(), game.particles());
    if let Some(peer) = peer {
        status += &format!("  {} rollbacks", peer.rollbacks());
        status.extend(peer.ping().map(|ping| format!("  ping {ping} ms")));
        if peer.is_waiting() {
            style::centred("Waiting for the other player", 110.0, 32, TEXT);
        }
    }
    let width = measure_text(&status, None, 16, 1.0).width;
    draw_text(&status, (WIDTH - 12.0 - width).round(), FIELD_HEIGHT + 24.0, 16.0, FAINT);
}

/// Announces the start and the end of a round.
pub fn draw_banner(world: &World<Arena>) {
    let (text, colour) = match *world.resource() {
        Phase::Countdown(_) => (format!("Round {}", world.resource::<Score>().rounds + 1), WHITE),
        Phase::RoundOver { winner: Some(team), .. } => {
            (format!("{team:?} wins the round"), team_colour(team))
        }
        Phase::RoundOver { winner: None, .. } => ("A draw".into(), WHITE),
        Phase::Fight | Phase::MatchOver { .. } => return,
    };
    draw_rectangle(0.0, 200.0, WIDTH, 88.0, BACKGROUND.with_alpha(0.7));
    style::centred(&text, 260.0, 64, colour);
}

pub fn draw_keys() {
    style::centred("W A S D drive    mouse or arrows aim    click or Space fire", 560.0, 24, TEXT);
    style::centred("1 to 4 or Tab choose a weapon    Esc pause", 592.0, 24, TEXT);
}

/// Each player's health and rounds, mirrored about the middle of the top wall.
fn draw_standing(world: &World<Arena>, local_player: usize) {
    const BAR: f32 = 380.0;
    let tanks = world.view_filtered::<(&Health, &Team), With<Tank>>();
    draw_rectangle(90.0, 4.0, WIDTH - 180.0, 30.0, BACKGROUND);
    for (player, team) in Team::PLAYERS.into_iter().enumerate() {
        let (side, colour) = (2.0 * player as f32 - 1.0, team_colour(team));
        let x = |distance: f32| WIDTH / 2.0 + side * distance;
        let tank = tanks.iter().find(|(_, other)| **other == team);
        let health = tank.map_or(0.0, |(health, _)| health.share());
        draw_line(x(100.0), 19.0, x(100.0 + BAR), 19.0, 14.0, PANEL);
        draw_line(x(100.0), 19.0, x(100.0 + BAR * health), 19.0, 14.0, colour);
        for round in 0..ROUNDS_TO_WIN {
            let is_won = round < world.resource::<Score>().wins[player];
            let fill = if is_won { colour } else { PANEL };
            draw_circle(x(78.0 - 22.0 * round as f32), 19.0, 7.0, fill);
        }
        let name = if player == local_player { "YOU" } else { "FOE" };
        draw_text(name, x(BAR + 135.0) - 21.0, 27.0, 32.0, colour);
    }
}

fn draw_weapons(world: &World<Arena>, team: Team) {
    for (weapon, mount) in world.view::<(&Weapon, Related<PartOf, (&Turret, &Team)>)>().iter() {
        let (turret, owner) = &*mount;
        if **owner != team {
            continue;
        }
        let (x, y) = (12.0 + 148.0 * f32::from(weapon.slot), FIELD_HEIGHT + 6.0);
        let is_chosen = turret.slot == weapon.slot;
        let loaded = 1.0 - f32::from(weapon.ready_in) / f32::from(weapon.reload.max(1));
        draw_rectangle(x, y, 140.0 * loaded, 28.0, PANEL);
        if is_chosen {
            draw_rectangle_lines(x, y, 140.0, 28.0, 3.0, team_colour(team));
        }
        let label = format!("{} {}", u32::from(weapon.slot) + 1, weapon.name);
        draw_text(&label, x + 10.0, y + 20.0, 24.0, if is_chosen { WHITE } else { FAINT });
    }
}
