//! A schema lists a component again under an alias
#![allow(unused)]
include!("../game.rs");

type Life = Health;

#[derive(Schema)]
#[schema(components(Health, Life))]
//= #[schema(components(Life))]
struct Race;

fn main() {}
