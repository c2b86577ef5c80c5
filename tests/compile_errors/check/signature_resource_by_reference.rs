//! A resource by reference
#![allow(unused)]
include!("../game.rs");

#[system]
fn tally(score: &mut Score) {}
//= fn tally(score: ResMut<Score>) {}

schedule! { Tick for Game { update: [tally] } }

fn main() {}
