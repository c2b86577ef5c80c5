//! `split` without `Copy`
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Component, Clone, Copy)]
#[component(split)]
struct Velocity { x: f32, y: f32 }

fn main() {}
