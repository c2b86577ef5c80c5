//! Driving, aiming, firing and being hit.

use std::f32::consts::PI;

use ecs::prelude::*;
use ecs::space::{Neighbours, Occupants};
use ecs::template::TemplateError;
use ecs::{Received, math};
use glam::Vec2;

use super::components::*;
use super::input::Inputs;
use super::spray::Sprayer;

const HULL_TURN: f32 = 0.11;
const TURRET_TURN: f32 = 0.16;
/// How much of the gap to the wanted velocity a tank closes in a tick.
const GRIP: f32 = 0.15;
const BARREL_LENGTH: f32 = 29.0;

/// Turns the short way round, by at most `most`.
fn turn(from: f32, to: f32, most: f32) -> f32 {
    let gap = math::wrap(to - from, -PI..PI);
    math::wrap(from + gap.clamp(-most, most), -PI..PI)
}

#[system]
pub fn drive(
    at: &mut Position,
    velocity: &mut Velocity,
    tank: &mut Tank,
    team: &Team,
    inputs: Res<Inputs>,
) {
    let wanted = Vec2::from(inputs.of(*team).drive.map(f32::from)).normalize_or_zero();
    if wanted != Vec2::ZERO {
        // A tank backs up sooner than turn round.
        let ahead = if direction(tank.heading).dot(wanted) < -0.1 { -wanted } else { wanted };
        tank.heading = turn(tank.heading, angle_of(ahead), HULL_TURN);
    }
    let forward = direction(tank.heading);
    velocity.0 += (forward * forward.dot(wanted) * tank.top_speed - velocity.0) * GRIP;
    at.0 += velocity.0;
}

/// Pushes a tank out of the other tank, and then out of the walls, so that it slides along them.
#[system]
pub fn keep_apart(
    at: &mut Position,
    _: With<Tank>,
    tanks: Neighbours<Position, (), With<Tank>>,
    tiles: Occupants<Tile>,
) {
    for other in tanks.within(at.0, 2.0 * TANK_RADIUS) {
        let overlap = 2.0 * TANK_RADIUS - other.distance_squared.sqrt();
        at.0 -= other.offset.normalize_or_zero() * overlap / 2.0;
    }
    for tile in tiles.grid().around(Tile::containing(at.0), 1) {
        let (offset, half) = (at.0 - tile.centre(), TILE_SIZE / 2.0);
        let away = offset - Vec2::new(offset.x.clamp(-half, half), offset.y.clamp(-half, half));
        if !tiles.is_free(tile) && away.length() < TANK_RADIUS {
            at.0 += away.normalize_or_zero() * (TANK_RADIUS - away.length());
        }
    }
}

#[system]
pub fn carry_turrets(
    at: &mut Position,
    _: With<Turret>,
    base: Related<PartOf, &Position, Without<Turret>>,
) {
    at.0 = base.0;
}

#[system]
pub fn aim(turret: &mut Turret, team: &Team, _: Without<Spin>, inputs: Res<Inputs>) {
    let input = inputs.of(*team);
    turret.angle = turn(turret.angle, input.angle(), TURRET_TURN);
    turret.slot = input.slot;
    turret.firing = input.fire;
}

#[system]
pub fn spin(turret: &mut Turret, spin: &Spin) {
    turret.angle = math::wrap(turret.angle + spin.0, -PI..PI);
}

#[system]
pub fn fire(
    weapon: &mut Weapon,
    mount: Related<PartOf, (&Turret, &Position, &Team)>,
    mut sprayer: Sprayer,
) -> Result<(), TemplateError> {
    let (turret, at, team) = &*mount;
    weapon.ready_in = weapon.ready_in.saturating_sub(1);
    if turret.firing && turret.slot == weapon.slot && weapon.ready_in == 0 {
        weapon.ready_in = weapon.reload;
        let muzzle = at.0 + direction(turret.angle) * BARREL_LENGTH;
        for spray in &weapon.sprays {
            sprayer.spray(spray, muzzle, turret.angle, **team)?;
        }
    }
    Ok(())
}

/// A wall has no health, so the hits on it are passed over.
#[system]
pub fn take_hits(
    me: Entity,
    (health, at, team): (&mut Health, &Position, &Team),
    burst: Option<&Burst>,
    hits: Received<Hit>,
    mut sprayer: Sprayer,
    mut commands: Despawn,
) -> Result<(), TemplateError> {
    health.lost = hits.into_iter().fold(health.lost, |lost, hit| lost.saturating_add(hit.damage));
    if health.lost >= health.full {
        commands.despawn(me);
        for spray in burst.iter().flat_map(|burst| &burst.0) {
            sprayer.spray(spray, at.0, 0.0, *team)?;
        }
    }
    Ok(())
}
