//! A component requires what it excludes
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(requires(Health), excludes(Health))]
//= #[component(requires(Health), excludes(Ghost))]
struct Zombie;

fn main() {}
