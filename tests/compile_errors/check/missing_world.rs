//! An exclusive system is for another schema
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
struct Menu;

#[system]
fn reset(world: &mut World<Menu>) {}
//= fn reset(world: &mut World<Game>) {}

schedule! { Tick for Game { update: [reset] } }

fn main() {}
