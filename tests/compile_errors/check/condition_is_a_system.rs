//! A system is in `run_if`
#![allow(unused)]
include!("../game.rs");

#[condition]
fn winning(score: Res<Score>) -> bool { score.0 > 9 }
#[system]
fn tally(score: Res<Score>) {}
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[run_if(tally)] cheer] } }
//= schedule! { Tick for Game { update: [#[run_if(winning)] cheer] } }

fn main() {}
