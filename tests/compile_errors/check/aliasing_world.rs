//! A parameter beside `&mut World`
#![allow(unused)]
include!("../game.rs");

#[system]
fn reset(world: &mut World<Game>, score: Res<Score>) {}
//= fn reset(world: &mut World<Game>) {}

schedule! { Tick for Game { update: [reset] } }

fn main() {}
