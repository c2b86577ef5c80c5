//! The page's input as events, and the systems that answer them. The pointer's events expire, as
//! they mean nothing once the boids have flown on.

use ecs::prelude::*;
use glam::Vec2;

use crate::flock::{self, Crowd, Position, Sky, Velocity};

const CLICK_REACH: f32 = 1.5;
const SCARE_REACH: f32 = 3.5;
const FRIGHT_TICKS: u32 = 40;
const FLIGHT: f32 = 0.03;

/// Selects the boid nearest to this point, or none if all are far.
#[derive(Event)]
#[event(expire)]
pub struct Click(pub Vec2);

/// Startles the boids around this point.
#[derive(Event)]
#[event(expire)]
pub struct Scare(pub Vec2);

/// Makes the flock this large.
#[derive(Event)]
pub struct Populate(pub usize);

/// It is sparse, so that looking at a boid changes neither its row nor the flock's future.
#[derive(Component, Debug)]
#[component(sparse)]
pub struct Selected;

#[derive(Component, Debug)]
#[component(sparse)]
pub struct Startled {
    from: Vec2,
    ticks: u32,
}

#[system]
fn select(
    mut clicks: EventReader<Click>,
    boids: Query<(Entity, &Position)>,
    selected: Query<Entity, With<Selected>>,
    mut unmark: Remove<Selected>,
    mut mark: Insert<Selected>,
) {
    let Some(&Click(point)) = clicks.read().last() else { return };
    selected.iter().for_each(|boid| unmark.remove(boid));
    let nearest = boids
        .iter()
        .map(|(boid, at)| (boid, at.0.distance(point)))
        .filter(|&(_, distance)| distance < CLICK_REACH)
        .min_by(|(_, a), (_, b)| a.total_cmp(b));
    if let Some((boid, _)) = nearest {
        mark.insert(boid, Selected);
    }
}

#[system]
fn startle(
    mut scares: EventReader<Scare>,
    boids: Query<(Entity, &Position)>,
    mut startled: Insert<Startled>,
) {
    for &Scare(from) in scares.read() {
        for (boid, _) in boids.iter().filter(|(_, at)| at.0.distance(from) < SCARE_REACH) {
            startled.insert(boid, Startled { from, ticks: FRIGHT_TICKS });
        }
    }
}

#[system]
fn populate(
    mut requests: EventReader<Populate>,
    boids: Query<Entity, With<Position>>,
    sky: Res<Sky>,
    time: Time,
    mut hatch: Spawn<(Position, Velocity, Crowd)>,
    mut cull: Despawn,
) {
    let Some(&Populate(wanted)) = requests.read().last() else { return };
    boids.iter().skip(wanted).for_each(|boid| cull.despawn(boid));
    for boid in flock::scattered(sky.size, time.ticks()).take(wanted.saturating_sub(boids.count()))
    {
        hatch.spawn(boid);
    }
}

systems! { pub Answers: [select, startle, populate] }

#[system]
pub fn flee(
    me: Entity,
    at: &Position,
    velocity: &mut Velocity,
    fright: &mut Startled,
    mut calm: Remove<Startled>,
) {
    velocity.0 += (at.0 - fright.from).normalize_or_zero() * FLIGHT;
    fright.ticks -= 1;
    if fright.ticks == 0 {
        calm.remove(me);
    }
}
