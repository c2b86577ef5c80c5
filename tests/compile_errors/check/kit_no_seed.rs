//! `Random`, in a schema with no `Seed`
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health), resources(ecs::Seed))]
struct Seeded;

#[system]
fn roll(health: &mut Health, random: ecs::Random) {}

schedule! { Tick for Game { update: [roll] } }
//= schedule! { Tick for Seeded { update: [roll] } }

fn main() {}
