//! A system reads the world of another schema
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
struct Other;

#[system]
fn count(world: &World<Other>) {}
//= fn count(world: &World<Game>) {}

schedule! { Tick for Game { update: [count] } }

fn main() {}
