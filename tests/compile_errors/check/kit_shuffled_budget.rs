//! `Shuffled`, within a budget
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health), resources(ecs::Seed))]
struct Seeded;

#[system]
fn act(health: &mut Health, _: ecs::Shuffled) {}

schedule! { Tick for Seeded { update: [#[budget(items = 9)] act] } }
//= schedule! { Tick for Seeded { update: [act] } }

fn main() {}
