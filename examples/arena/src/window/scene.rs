//! Draws the field. It reads the world afresh in each frame and remembers nothing about it, so a
//! rollback needs no care here.

use ecs::prelude::*;
use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;

use super::style::{self, BACKGROUND, FIELD_HEIGHT, WIDTH, shade, team_colour};
use crate::game::Arena;
use crate::game::components::*;

const FLOOR: Color = Color::from_hex(0x111622);
const GRID: Color = Color::from_hex(0x181f2f);
const WALL: Color = Color::from_hex(0x3a455e);
const CRATE: Color = Color::from_hex(0x9a7043);

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
uniform mat4 Model;
uniform mat4 Projection;
varying mediump vec2 offset;
varying lowp vec4 tint;
void main() {
    offset = texcoord * 2.0 - 1.0;
    tint = color0 / 255.0;
    gl_Position = Projection * Model * vec4(position, 1.0);
}";

/// Turns a rectangle into a soft spot of light.
const FRAGMENT_SHADER: &str = "#version 100
varying mediump vec2 offset;
varying lowp vec4 tint;
void main() {
    mediump float light = max(1.0 - length(offset), 0.0);
    gl_FragColor = vec4(tint.rgb * light * light * 2.6, tint.a);
}";

pub struct Scene {
    /// Adds light to what is below it, so that a crowd of sparks burns white.
    glow: Material,
}

impl Scene {
    pub fn new() -> Result<Self, macroquad::Error> {
        let alpha = BlendFactor::Value(BlendValue::SourceAlpha);
        let color_blend = Some(BlendState::new(Equation::Add, alpha, BlendFactor::One));
        let pipeline_params = PipelineParams { color_blend, ..Default::default() };
        let shader = ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER };
        let glow = load_material(shader, MaterialParams { pipeline_params, ..Default::default() })?;
        Ok(Self { glow })
    }

    pub fn draw(&self, world: &World<Arena>) {
        set_camera(&style::camera());
        clear_background(BACKGROUND);
        draw_floor();
        gl_use_material(&self.glow);
        world.view::<(&Position, &Velocity, &Glow, &Life, &Team)>().for_each(draw_glow);
        gl_use_default_material();
        world.view::<(&Tile, Option<&Health>, Entity)>().for_each(|(tile, health, entity)| {
            let is_armed = world.links::<PartOf>().sources(entity).next().is_some();
            draw_tile(*tile, health.copied(), is_armed);
        });
        world.view::<(&Position, &Tank, &Team)>().for_each(draw_hull);
        world.view::<(&Position, &Turret, &Team)>().for_each(draw_turret);
    }
}

fn draw_floor() {
    draw_rectangle(0.0, 0.0, WIDTH, FIELD_HEIGHT, FLOOR);
    for x in (0..COLUMNS).map(|column| column as f32 * TILE_SIZE) {
        draw_rectangle(x, 0.0, 1.0, FIELD_HEIGHT, GRID);
    }
    for y in (0..ROWS).map(|row| row as f32 * TILE_SIZE) {
        draw_rectangle(0.0, y, WIDTH, 1.0, GRID);
    }
}

fn draw_glow((at, velocity, glow, life, team): (&Position, &Velocity, &Glow, &Life, &Team)) {
    let colour = glow.colour.map_or(team_colour(*team), |[r, g, b]| Color::from_rgba(r, g, b, 255));
    let left = 1.0 - f32::from(life.age) / f32::from(life.span.max(1));
    // What is fast is drawn as a streak.
    let size = vec2(2.0 * glow.radius + 1.5 * velocity.0.length(), 2.0 * glow.radius);
    draw_box(at.0, size, velocity.0.to_angle(), colour.with_alpha((2.0 * left).min(1.0)));
}

fn draw_tile(tile: Tile, health: Option<Health>, is_armed: bool) {
    let square = |side, colour| draw_box(tile.centre(), Vec2::splat(side), 0.0, colour);
    let Some(health) = health else {
        square(TILE_SIZE, shade(WALL, 0.62));
        return square(TILE_SIZE - 4.0, WALL);
    };
    let colour = if is_armed { shade(team_colour(Team::Neutral), 0.6) } else { CRATE };
    let colour = shade(colour, 0.45 + 0.55 * health.share());
    square(TILE_SIZE - 2.0, colour);
    square(TILE_SIZE - 10.0, shade(colour, 0.6));
    for angle in [-45_f32, 45.0] {
        draw_box(tile.centre(), vec2(44.0, 4.0), angle.to_radians(), colour);
    }
}

fn draw_hull((at, tank, team): (&Position, &Tank, &Team)) {
    let (forward, colour) = (direction(tank.heading), team_colour(*team));
    let part = |ahead: f32, aside: f32, size, colour| {
        draw_box(at.0 + forward * ahead + forward.perp() * aside, size, tank.heading, colour);
    };
    // The treads' links stay where they are on the ground, so they seem to roll.
    let roll = (-at.0.dot(forward)).rem_euclid(6.0);
    for side in [-13.0, 13.0] {
        part(0.0, side, vec2(38.0, 9.0), shade(WALL, 0.7));
        for link in 0..6 {
            part(6.0 * link as f32 + roll - 18.0, side, vec2(2.0, 9.0), shade(WALL, 2.0));
        }
    }
    part(0.0, 0.0, vec2(34.0, 22.0), shade(colour, 0.75));
    part(0.0, 0.0, vec2(29.0, 17.0), shade(colour, 0.5));
}

fn draw_turret((at, turret, team): (&Position, &Turret, &Team)) {
    let (forward, colour) = (direction(turret.angle), team_colour(*team));
    draw_box(at.0 + forward * 15.0, vec2(24.0, 5.0), turret.angle, style::TEXT);
    draw_box(at.0 + forward * 26.0, vec2(5.0, 8.0), turret.angle, colour);
    draw_circle(at.0.x, at.0.y, 10.5, shade(colour, 0.3));
    draw_circle(at.0.x, at.0.y, 9.0, colour);
    draw_circle(at.0.x, at.0.y, 3.5, shade(colour, 0.6));
}

/// macroquad has another version of glam than the game, so the two `Vec2`s are different types.
fn draw_box(centre: ::glam::Vec2, size: Vec2, rotation: f32, color: Color) {
    let parameters = DrawRectangleParams { offset: Vec2::splat(0.5), rotation, color };
    draw_rectangle_ex(centre.x, centre.y, size.x, size.y, parameters);
}
