//! An observer of a component that the schema lacks
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(on: OnRemove<Player>) {}
//= fn react(on: OnRemove<Health>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
