//! Two members claim one earlier name
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(was = "Power")]
struct Energy(u32);

#[derive(Component)]
#[component(was = "Power")]
//= #[component(was = "Magic")]
struct Mana(u32);

#[derive(Schema)]
#[schema(components(Energy, Mana))]
struct Race;

fn main() {}
