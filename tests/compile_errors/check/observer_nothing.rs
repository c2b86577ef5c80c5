//! An observer that names no change
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(score: ResMut<Score>) {}
//= fn react(_: OnAdd<Health>, score: ResMut<Score>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
