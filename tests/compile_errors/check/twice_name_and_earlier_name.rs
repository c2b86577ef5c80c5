//! An earlier name is another member's name now
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(was = "Health")]
//= #[component(was = "Stamina")]
struct Energy(u32);

#[derive(Schema)]
#[schema(components(Health, Energy))]
struct Race;

fn main() {}
