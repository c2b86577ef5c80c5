//! A module's member doesn't name its module
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Component)] #[component(module = Physics)]
struct Mass(f32);

#[derive(Schema)]
#[schema(components(Mass))]
struct Physics;

#[derive(Schema)]
#[schema(include(Physics))]
struct Race;

#[system]
fn fall(mass: &Mass) {}

schedule! { Tick for Race { update: [fall] } }

fn main() {}
