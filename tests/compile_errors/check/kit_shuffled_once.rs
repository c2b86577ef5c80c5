//! `Shuffled`, in a system that runs once
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health), resources(ecs::Seed))]
struct Seeded;

#[system]
fn act(all: Query<&mut Health>, _: ecs::Shuffled) {}
//= fn act(health: &mut Health, _: ecs::Shuffled) {}

schedule! { Tick for Seeded { update: [act] } }

fn main() {}
