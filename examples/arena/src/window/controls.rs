//! From the keyboard and the mouse to an `Input`.

use std::f32::consts::PI;

use ecs::prelude::*;
use macroquad::input::{
    KeyCode, MouseButton, is_key_down, is_key_pressed, is_mouse_button_down,
    is_mouse_button_pressed,
};
use macroquad::math::Vec2;
use macroquad::time::get_frame_time;

use super::style;
use crate::game::components::{Position, Tank, Team};
use crate::game::{Arena, Input, Mode, Phase, Request};

const WEAPON_KEYS: [KeyCode; 4] = [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4];
/// How fast the arrow keys turn the turret, in radians a second.
const AIM_SPEED: f32 = 2.6;

pub struct Controls {
    team: Team,
    angle: f32,
    /// The turret follows the mouse from when that moves until an arrow key is pressed.
    follows_mouse: bool,
    pointer: Vec2,
    slot: u8,
    request: Request,
}

impl Controls {
    pub fn new(player: usize) -> Self {
        Self {
            team: Team::PLAYERS[player],
            angle: PI * player as f32,
            follows_mouse: false,
            pointer: style::pointer(),
            slot: 0,
            request: Request::Nothing,
        }
    }

    pub fn ask(&mut self, request: Request) {
        self.request = request;
    }

    /// Call it in every frame, since a key's press may fall in a frame that has no tick.
    pub fn read(&mut self, world: &World<Arena>) {
        if is_key_pressed(KeyCode::Escape) || is_key_pressed(KeyCode::P) {
            self.ask(if is_halted(world) { Request::Continue } else { Request::Pause });
        }
        if let Some(slot) = WEAPON_KEYS.into_iter().position(is_key_pressed) {
            self.slot = slot as u8;
        }
        if is_key_pressed(KeyCode::Tab) || is_mouse_button_pressed(MouseButton::Right) {
            self.slot = (self.slot + 1) % WEAPON_KEYS.len() as u8;
        }

        let (turn, pointer) = (axis(KeyCode::Left, KeyCode::Right), style::pointer());
        self.follows_mouse = turn == 0 && (self.follows_mouse || pointer != self.pointer);
        self.pointer = pointer;
        self.angle += f32::from(turn) * AIM_SPEED * get_frame_time();
        let tanks = world.view_filtered::<(&Position, &Team), With<Tank>>();
        if self.follows_mouse
            && let Some((at, _)) = tanks.iter().find(|(_, team)| **team == self.team)
        {
            self.angle = (pointer.y - at.0.y).atan2(pointer.x - at.0.x);
        }
    }

    pub fn input(&mut self, world: &World<Arena>) -> Input {
        // A request is repeated until the world shows it, as ggrs drops inputs while it waits.
        if is_halted(world) == (self.request == Request::Pause) {
            self.request = Request::Nothing;
        }
        let input = Input {
            drive: [axis(KeyCode::A, KeyCode::D), axis(KeyCode::W, KeyCode::S)],
            slot: self.slot,
            fire: is_key_down(KeyCode::Space) || is_mouse_button_down(MouseButton::Left),
            request: self.request,
            ..Input::default()
        };
        input.aimed_at(self.angle)
    }
}

/// Whether the game waits for a `Request::Continue`.
fn is_halted(world: &World<Arena>) -> bool {
    matches!((world.resource(), world.resource()), (Mode::Paused, _) | (_, Phase::MatchOver { .. }))
}

fn axis(less: KeyCode, more: KeyCode) -> i8 {
    i8::from(is_key_down(more)) - i8::from(is_key_down(less))
}
