//! A list with a stray comma
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health,, Player))]
//= #[schema(components(Health, Player))]
struct Race;

fn main() {}
