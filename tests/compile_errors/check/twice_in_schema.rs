//! A schema lists a component twice
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health, Player, Health))]
//= #[schema(components(Health, Player))]
struct Race;

fn main() {}
