//! The workloads that are one plain system over one table.

use ecs::prelude::*;
use harness::size::{ENTITIES, LARGE, MILLION};
use harness::variant::DEFAULT;
use harness::{Contender, Workload};

use crate::components::*;

#[system]
fn advancing(pos: &mut Position, vel: &Velocity) {
    advance(pos, vel);
}

#[system]
fn heating(wide: &mut Wide) {
    heat(wide);
}

#[system]
fn steering(pos: &mut Position, vel: &Velocity) {
    steer(pos, vel);
}

#[system]
fn bouncing(vel: &mut Velocity, pos: &Position) {
    bounce(vel, pos);
}

#[system]
fn steering_glam(pos: &mut GlamPosition, vel: &GlamVelocity) {
    steer_glam(pos, vel);
}

#[system]
fn drifting(transform: &mut Transform) {
    drift(transform);
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::SimpleIter => simple_iter(ENTITIES),
        Workload::SimpleIterMillion => simple_iter(MILLION),
        Workload::HotField => one_system!(DEFAULT, heating, LARGE, [Wide], Wide),
        Workload::Steer => one_system!(DEFAULT, steering, ENTITIES, [Position, Velocity], Position),
        Workload::Bounce => {
            one_system!(DEFAULT, bouncing, ENTITIES, [Position, Velocity], Velocity)
        }
        Workload::SteerGlam => one_system!(
            DEFAULT,
            steering_glam,
            ENTITIES,
            [GlamPosition, GlamVelocity],
            GlamPosition
        ),
        Workload::MoveTransform => one_system!(DEFAULT, drifting, LARGE, [Transform], Transform),
        _ => Vec::new(),
    }
}

fn simple_iter(count: usize) -> Vec<Contender> {
    one_system!(DEFAULT, advancing, count, [Matrix, Position, Rotation, Velocity], Position)
}
