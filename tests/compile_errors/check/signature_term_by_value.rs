//! A query's term by value
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(all: Query<(Entity, Health)>) {}
//= fn heal(all: Query<(Entity, &Health)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
