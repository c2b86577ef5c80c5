//! A condition lacks `-> bool`
#![allow(unused)]
include!("../game.rs");

#[condition]
fn winning(score: Res<Score>) {}
//= fn winning(score: Res<Score>) -> bool { score.0 > 9 }
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[run_if(winning)] cheer] } }

fn main() {}
