//! A member's condition reads what another writes
#![allow(unused)]
include!("../game.rs");

#[condition]
fn winning(score: Res<Score>) -> bool { score.0 > 9 }
#[system]
fn reward(score: ResMut<Score>) {}
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [parallel[reward, #[run_if(winning)] cheer]] } }
//= schedule! { Tick for Game { update: [reward, #[run_if(winning)] cheer] } }

fn main() {}
