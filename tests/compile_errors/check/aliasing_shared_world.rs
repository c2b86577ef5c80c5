//! A write beside `&World`
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(world: &World<Game>, score: ResMut<Score>) {}
//= fn count(world: &World<Game>, score: Res<Score>) {}

schedule! { Tick for Game { update: [count] } }

fn main() {}
