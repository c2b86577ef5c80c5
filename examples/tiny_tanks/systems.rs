//! The rules. A system runs for each entity that has the components that it asks for.

use std::f32::consts::PI;

use ecs::prelude::*;
use ecs::space::Neighbours;
use ecs::{Random, Reduce, SpawnDetached, math};
use glam::Vec2;

use crate::components::*;

const TOP_SPEED: f32 = 0.2;
const TRACK_GAP: f32 = 3.0;
const TURRET_SPEED: f32 = 0.1;
const RELOAD_TICKS: u32 = 24;
const SCATTER: f32 = 0.15;
const HIT_RADIUS: f32 = 1.5;
const TURRET_LOSS_CHANCE: f32 = 0.12;

/// The shortest turn from `angle` to the direction of `offset`.
#[inline]
fn turn_towards(angle: f32, offset: Vec2) -> f32 {
    math::wrap(math::atan2(offset.y, offset.x) - angle, -PI..PI)
}

/// Drives from one random waypoint to the next.
#[system]
pub fn drive(tracks: &mut Tracks, waypoint: &mut Waypoint, at: &Transform, mut random: Random) {
    if at.position.distance(waypoint.0) < 2.0 {
        waypoint.0 = random_point(&mut random, Vec2::splat(0.1));
    }
    // In a sharp turn the inner track runs backwards, and the tank pivots on the spot.
    let turn = turn_towards(at.heading, waypoint.0 - at.position);
    tracks.left = TOP_SPEED * (1.0 + 2.0 * turn).clamp(-1.0, 1.0);
    tracks.right = TOP_SPEED * (1.0 - 2.0 * turn).clamp(-1.0, 1.0);
}

#[system(after = drive)]
pub fn grip(motion: &mut Motion, tracks: &Tracks) {
    motion.speed = (tracks.left + tracks.right) / 2.0;
    motion.turn = (tracks.left - tracks.right) / TRACK_GAP;
}

/// Moves tanks and bullets alike. Trees have no `Motion`, so they never get here.
#[system(after = grip)]
pub fn travel(at: &mut Transform, motion: &Motion) {
    at.heading += motion.turn;
    let (sin, cos) = math::sin_cos(at.heading);
    at.position += Vec2::new(cos, sin) * motion.speed;
}

/// Turns the turret towards the nearest enemy.
#[system]
pub fn aim(turret: &mut Turret, at: &Transform, hull: &Hull, tanks: Neighbours<Transform, Hull>) {
    let nearest = tanks
        .within(at.position, f32::INFINITY)
        .filter(|other| other.data.team != hull.team)
        .min_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared));

    turret.on_target = false;
    if let Some(offset) = nearest.map(|enemy| enemy.offset) {
        let turn = turn_towards(turret.angle, offset);
        turret.angle += turn.clamp(-TURRET_SPEED, TURRET_SPEED);
        turret.on_target = turn.abs() < TURRET_SPEED && offset.length() < Shot::RANGE;
    }
}

#[system(after = aim)]
pub fn fire(
    turret: &mut Turret,
    at: &Transform,
    hull: &Hull,
    mut random: Random,
    mut shots: SpawnDetached<Shot>,
    mut tally: Reduce<Tally>,
) {
    turret.reload = turret.reload.saturating_sub(1);
    if turret.reload == 0 && turret.on_target {
        let heading = turret.angle + random.range(-SCATTER..SCATTER);
        shots.spawn(Shot::new(hull.team, Transform { heading, ..*at }));
        turret.reload = RELOAD_TICKS;
        tally.update(|tally| tally.shots += 1);
    }
}

/// All that a bullet can run into, and do to it.
#[derive(SystemParam)]
pub struct Targets<'a> {
    trees: Neighbours<'a, Transform, (), With<Tree>>,
    tanks: Query<'a, (Entity, &'static Transform, &'static mut Hull)>,
    turrets: Toggle<'a, Turret>,
    blasts: Spawn<'a, (Transform, Blast, Lifetime)>,
    tally: ResMut<'a, Tally>,
}

#[system(after = travel)]
pub fn hit(
    me: Entity,
    bullet: &Bullet,
    at: &Transform,
    mut random: Random,
    mut targets: Targets,
    mut spent: Despawn,
) {
    let touches = |other: &Transform| other.position.distance(at.position) < HIT_RADIUS;
    let mut tanks = targets.tanks.iter_mut();
    let struck = tanks.find(|(_, tank, hull)| hull.team != bullet.team && touches(tank));

    if let Some((tank, _, mut hull)) = struck {
        hull.armour = hull.armour.saturating_sub(1);
        if random.chance(TURRET_LOSS_CHANCE) {
            targets.turrets.set(tank, false);
        }
        targets.blasts.spawn((*at, Blast, Lifetime(4)));
        targets.tally.hits += 1;
        spent.despawn(me);
    } else if targets.trees.within(at.position, HIT_RADIUS).next().is_some() {
        spent.despawn(me);
    }
}

#[system(after = hit)]
pub fn wreck(
    me: Entity,
    hull: &Hull,
    at: &Transform,
    mut tanks: Despawn,
    mut wrecks: SpawnDetached<(Transform, Wreck)>,
) {
    if hull.armour == 0 {
        tanks.despawn(me);
        wrecks.spawn((*at, Wreck));
    }
}

#[system]
pub fn expire(me: Entity, lifetime: &mut Lifetime, mut expired: Despawn) {
    lifetime.0 -= 1;
    if lifetime.0 == 0 {
        expired.despawn(me);
    }
}
