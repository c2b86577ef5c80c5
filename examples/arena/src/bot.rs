//! An opponent. It looks at the world and gives an `Input`, as a player does, so it is no part of
//! the simulation and is never rolled back.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

use ecs::Random;
use ecs::prelude::*;
use glam::{IVec2, Vec2};

use crate::game::components::*;
use crate::game::{Arena, Input};

/// How long it keeps to one way of moving, and to one weapon.
const MOVE_TICKS: i32 = 35;
const WEAPON_TICKS: i32 = 100;
/// How far ahead of a moving target it aims, in ticks for each pixel of distance.
const LEAD: f32 = 0.08;
const FAVOURITE_DISTANCE: f32 = 330.0;

pub fn input(world: &World<Arena>, player: usize, tick: i32) -> Input {
    let tanks = world.view_filtered::<(&Position, &Velocity, &Team), With<Tank>>();
    let find = |player| tanks.iter().copied().find(|(.., team)| team.player() == Some(player));
    let (Some((Position(me), ..)), Some((Position(foe), Velocity(foe_velocity), _))) =
        (find(player), find(1 - player))
    else {
        return Input::default();
    };
    // A stream that depends on the time gives the bot its whims, and needs no memory.
    let whim = |period: i32| {
        Random::with_stream((tick / period) as u64, period as u32 * 2 + player as u32)
    };

    let (walls, distance) = (Walls::of(world), me.distance(foe));
    let target = foe + foe_velocity * distance * LEAD;
    let way = if walls.is_clear(me, foe) {
        // It circles the foe, and drifts to its favourite distance.
        let closing = ((distance - FAVOURITE_DISTANCE) / 200.0).clamp(-1.0, 1.0);
        let side = if whim(MOVE_TICKS).chance(0.5) { 1.0 } else { -1.0 };
        direction(angle_of(foe - me) + side * (FRAC_PI_2 - closing))
    } else {
        walls.first_step(me, foe)
    };

    let slots = world.view::<(&Weapon, Related<PartOf, &Team>)>();
    let slots = slots.iter().filter(|(_, team)| team.player() == Some(player)).count();
    let input = Input {
        drive: (way * 1.3).round().to_array().map(|axis| axis as i8),
        slot: whim(WEAPON_TICKS).range(0..slots as u8),
        fire: true,
        ..Input::default()
    };
    input.aimed_at(angle_of(target - me) + whim(9).normal(0.0, 0.07))
}

/// Which cells have a tile, row by row.
struct Walls([bool; Self::CELLS]);

impl Walls {
    const CELLS: usize = (COLUMNS * ROWS) as usize;

    fn of(world: &World<Arena>) -> Self {
        let mut walls = [false; Self::CELLS];
        for tile in world.view::<&Tile>().iter() {
            if let Some(index) = Self::index(*tile) {
                walls[index] = true;
            }
        }
        Self(walls)
    }

    fn index(Tile(IVec2 { x, y }): Tile) -> Option<usize> {
        ((0..COLUMNS).contains(&x) && (0..ROWS).contains(&y)).then(|| (y * COLUMNS + x) as usize)
    }

    fn open_index(&self, tile: Tile) -> Option<usize> {
        Self::index(tile).filter(|&index| !self.0[index])
    }

    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let mut points = (0..=128).map(|step| from.lerp(to, step as f32 / 128.0));
        points.all(|point| self.open_index(Tile::containing(point)).is_some())
    }

    /// The direction in which the shortest way starts, by a breadth-first search from its end.
    fn first_step(&self, from: Vec2, to: Vec2) -> Vec2 {
        let mut seen = [false; Self::CELLS];
        let mut queue = VecDeque::from([Tile::containing(to)]);
        while let Some(tile) = queue.pop_front() {
            for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let next = Tile(tile.0 + step);
                if next == Tile::containing(from) {
                    return (tile.centre() - from).normalize_or_zero();
                }
                if let Some(index) = self.open_index(next).filter(|&index| !seen[index]) {
                    seen[index] = true;
                    queue.push_back(next);
                }
            }
        }
        (to - from).normalize_or_zero()
    }
}
