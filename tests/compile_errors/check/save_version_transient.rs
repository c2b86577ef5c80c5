//! A transient member has a version
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(transient, version = 2)]
//= #[component(transient)]
struct Fuel(f32);

fn main() {}
