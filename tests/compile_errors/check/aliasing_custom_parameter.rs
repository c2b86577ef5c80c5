//! A custom parameter holds the other borrow
#![allow(unused)]
include!("../game.rs");

#[derive(SystemParam)]
struct Arena<'a> { score: ResMut<'a, Score> }

#[system]
fn referee(arena: Arena, score: Res<Score>) {}
//= fn referee(arena: Arena) {}

schedule! { Tick for Game { update: [referee] } }

fn main() {}
