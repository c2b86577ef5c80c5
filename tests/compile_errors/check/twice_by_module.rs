//! A schema lists a member of a module that it includes
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(module = Physics)]
struct Mass(f32);

#[derive(Schema)]
#[schema(components(Mass))]
struct Physics;

#[derive(Schema)]
#[schema(components(Mass), include(Physics))]
//= #[schema(include(Physics))]
struct Race;

fn main() {}
