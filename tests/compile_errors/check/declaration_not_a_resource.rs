//! A schema lists a component as a resource
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(resources(Score, Health))]
//= #[schema(resources(Score), components(Health))]
struct Race;

fn main() {}
