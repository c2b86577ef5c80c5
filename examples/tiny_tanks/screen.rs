//! Draws the battle with ANSI escape codes, to fit a terminal of 80 by 24.

use std::f32::consts::FRAC_PI_4;

use ecs::prelude::*;
use glam::Vec2;

use crate::battle::{Battle, Summary};
use crate::components::*;

pub const CLEAR: &str = "\x1b[2J";
const HOME: &str = "\x1b[H";
const ERASE_REST: &str = "\x1b[K";
const PLAIN: &str = "\x1b[0m";
const GREY: &str = "\x1b[90m";
const RED: &str = "\x1b[91m";
const GREEN: &str = "\x1b[32m";
const YELLOW: &str = "\x1b[93m";
const BLUE: &str = "\x1b[94m";

/// A character is about twice as tall as it is wide.
const CELL: Vec2 = Vec2::new(1.0, 2.0);
const COLUMNS: usize = (FIELD.x / CELL.x) as usize;
const ROWS: usize = (FIELD.y / CELL.y) as usize;

struct Canvas([[(&'static str, char); COLUMNS]; ROWS]);

impl Canvas {
    fn put(&mut self, position: Vec2, colour: &'static str, glyph: char) {
        if position.cmpge(Vec2::ZERO).all() && position.cmplt(FIELD).all() {
            let cell = (position / CELL).as_usizevec2();
            self.0[cell.y][cell.x] = (colour, glyph);
        }
    }

    fn put_all<C: Component>(
        &mut self,
        things: Query<&Transform, With<C>>,
        colour: &'static str,
        glyph: char,
    ) {
        for at in &things {
            self.put(at.position, colour, glyph);
        }
    }

    fn put_tank(&mut self, position: Vec2, team: Team, turret: Option<&Turret>) {
        let letter = if team == Team::Red { 'R' } else { 'B' };
        let Some(turret) = turret else {
            return self.put(position, colour(team), letter.to_ascii_lowercase());
        };
        let eighths = (turret.angle / FRAC_PI_4).round();
        let muzzle = position + Vec2::from_angle(eighths * FRAC_PI_4).round() * CELL;
        self.put(muzzle, colour(team), ['-', '\\', '|', '/'][eighths.rem_euclid(4.0) as usize]);
        self.put(position, colour(team), letter);
    }
}

fn colour(team: Team) -> &'static str {
    if team == Team::Red { RED } else { BLUE }
}

/// The text that draws the battle over the frame before.
pub fn frame(battle: &Battle) -> String {
    let world = &battle.world;
    let mut canvas = Canvas([[(PLAIN, ' '); COLUMNS]; ROWS]);
    canvas.put_all::<Wreck>(world.view_filtered(), GREY, '#');
    canvas.put_all::<Tree>(world.view_filtered(), GREEN, '♣');
    for (at, bullet) in &world.view::<(&Transform, &Bullet)>() {
        canvas.put(at.position, colour(bullet.team), '·');
    }
    for (at, hull, turret) in &world.view::<(&Transform, &Hull, Option<&Turret>)>() {
        canvas.put_tank(at.position, hull.team, turret.as_deref());
    }
    canvas.put_all::<Blast>(world.view_filtered(), YELLOW, '*');

    let Summary { ticks, red, blue, .. } = battle.summary();
    let status = format!(" Tick {ticks:<5} {RED}Red: {red}   {BLUE}Blue: {blue}{PLAIN}");
    let mut text = format!("{HOME}{status}{ERASE_REST}\n┌{}┐\n", "─".repeat(COLUMNS));
    for row in canvas.0 {
        text.push('│');
        for (colour, glyph) in row {
            text.push_str(colour);
            text.push(glyph);
        }
        text += &format!("{PLAIN}│\n");
    }
    text + &format!("└{:─^COLUMNS$}┘\n", " R- tank   r no turret   # wreck   * hit   ♣ tree ")
}
