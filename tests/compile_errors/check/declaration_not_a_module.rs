//! `include` names something that is no schema
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(include(Health))]
//= #[schema(components(Health))]
struct Race;

fn main() {}
