//! Two members have one stable name
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(name = "Health")]
//= #[component(name = "Stamina")]
struct Energy(u32);

#[derive(Schema)]
#[schema(components(Health, Energy))]
struct Race;

fn main() {}
