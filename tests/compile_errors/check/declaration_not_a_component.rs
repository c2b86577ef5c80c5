//! A schema lists a type without the derive
#![allow(unused)]
include!("../game.rs");

#[derive(Clone)]
//= #[derive(Clone, Component)]
struct Velocity(f32);

#[derive(Schema)]
#[schema(components(Health, Velocity))]
struct Race;

#[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Race { update: [heal] } }

fn main() {}
