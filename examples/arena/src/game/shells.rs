//! Shells and particles, from their first tick to their last. A particle is a thing with a `Life`
//! but no `Shell`, and touches nothing.

use ecs::prelude::*;
use ecs::space::{Neighbours, Occupants};
use ecs::template::TemplateError;
use glam::Vec2;

use super::components::*;
use super::spray::Sprayer;

/// How near two shells must come to collide.
const INTERCEPT_DISTANCE: f32 = 4.0;

#[system]
pub fn slow_down(velocity: &mut Velocity, drag: &Drag) {
    velocity.0 *= 1.0 - drag.0;
}

#[system]
pub fn age(life: &mut Life) {
    life.age = life.age.saturating_add(1);
}

#[system]
pub fn drift(at: &mut Position, velocity: &Velocity, _: (With<Life>, Without<Shell>)) {
    at.0 += velocity.0;
}

/// Moves along one axis at a time, which tells which side of a tile the shell has met.
#[system]
pub fn fly(
    (at, velocity): (&mut Position, &mut Velocity),
    (shell, life): (&mut Shell, &mut Life),
    tiles: Occupants<Tile>,
    mut hits: EventWriter<Hit>,
) {
    for axis in Vec2::AXES {
        let step = velocity.0 * axis;
        let Some(tile) = tiles.at(Tile::containing(at.0 + step)).next() else {
            at.0 += step;
            continue;
        };
        hits.send(Hit { victim: tile.entity, damage: shell.damage });
        velocity.0 -= 2.0 * step;
        match shell.bounces.checked_sub(1) {
            Some(left) => shell.bounces = left,
            None => return life.end(),
        }
    }
}

#[system]
pub fn strike(
    (at, shell, team): (&Position, &Shell, &Team),
    life: &mut Life,
    tanks: Neighbours<Position, Team, With<Tank>>,
    mut hits: EventWriter<Hit>,
) {
    if let Some(tank) = tanks.within(at.0, TANK_RADIUS).find(|tank| tank.data != *team) {
        hits.send(Hit { victim: tank.entity, damage: shell.damage });
        life.end();
    }
}

/// A shell is stopped by another team's shell that is at least as heavy.
#[system]
pub fn intercept(
    (at, shell, team): (&Position, &Shell, &Team),
    life: &mut Life,
    shells: Neighbours<Position, (Team, Shell)>,
) {
    let mut near = shells.within(at.0, INTERCEPT_DISTANCE).map(|other| other.data);
    if near.any(|(other_team, other)| other_team != *team && other.damage >= shell.damage) {
        life.end();
    }
}

#[system]
pub fn leave_trails(
    (at, velocity, team): (&Position, &Velocity, &Team),
    trail: &Trail,
    mut sprayer: Sprayer,
) -> Result<(), TemplateError> {
    sprayer.spray(&trail.0, at.0, angle_of(-velocity.0), *team)
}

#[system]
pub fn burst(
    (at, velocity, team): (&Position, &Velocity, &Team),
    (life, burst): (&Life, &Burst),
    mut sprayer: Sprayer,
) -> Result<(), TemplateError> {
    if life.is_over() {
        for spray in &burst.0 {
            sprayer.spray(spray, at.0, angle_of(velocity.0), *team)?;
        }
    }
    Ok(())
}

#[system]
pub fn remove_spent(me: Entity, life: &Life, mut commands: Despawn) {
    if life.is_over() {
        commands.despawn(me);
    }
}
