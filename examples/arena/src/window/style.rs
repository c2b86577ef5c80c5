//! The picture's size, colours and lettering.

use macroquad::prelude::*;

use crate::game::components::{COLUMNS, ROWS, TILE_SIZE, Team};

pub const WIDTH: f32 = COLUMNS as f32 * TILE_SIZE;
/// The field, and a bar below it.
pub const HEIGHT: f32 = FIELD_HEIGHT + 40.0;
pub const FIELD_HEIGHT: f32 = ROWS as f32 * TILE_SIZE;

pub const BACKGROUND: Color = Color::from_hex(0x0a0d14);
pub const PANEL: Color = Color::from_hex(0x252d3f);
pub const TEXT: Color = Color::from_hex(0xd5dcea);
pub const FAINT: Color = Color::from_hex(0x7d89a3);

pub fn team_colour(team: Team) -> Color {
    Color::from_hex(match team {
        Team::Blue => 0x3fb4ff,
        Team::Orange => 0xff8a2b,
        Team::Neutral => 0xb05cf0,
    })
}

pub fn shade(colour: Color, brightness: f32) -> Color {
    Color::new(colour.r * brightness, colour.g * brightness, colour.b * brightness, colour.a)
}

/// Fits the picture into a window of any shape.
pub fn camera() -> Camera2D {
    let window = vec2(screen_width(), screen_height());
    let scale = (window / vec2(WIDTH, HEIGHT)).min_element();
    Camera2D { target: vec2(WIDTH, HEIGHT) / 2.0, zoom: 2.0 * scale / window, ..Default::default() }
}

/// Where the mouse is in the picture.
pub fn pointer() -> Vec2 {
    camera().screen_to_world(mouse_position().into())
}

pub fn centred(text: &str, baseline: f32, size: u16, colour: Color) {
    let left = (WIDTH - measure_text(text, None, size, 1.0).width) / 2.0;
    draw_text(text, left.round(), baseline, size.into(), colour);
}
