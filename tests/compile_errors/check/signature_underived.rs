//! A component lacks its derive
#![allow(unused)]
include!("../game.rs");

#[derive(Clone)]
//= #[derive(Clone, Component)]
struct Velocity(f32);

#[system]
fn drag(vel: &mut Velocity) {}

fn main() {}
