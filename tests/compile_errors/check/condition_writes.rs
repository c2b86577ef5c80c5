//! A condition writes
#![allow(unused)]
include!("../game.rs");

#[condition]
fn winning(score: ResMut<Score>) -> bool { score.0 > 9 }
//= fn winning(score: Res<Score>) -> bool { score.0 > 9 }
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[run_if(winning)] cheer] } }

fn main() {}
