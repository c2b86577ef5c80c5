//! A condition has a term
#![allow(unused)]
include!("../game.rs");

#[condition]
fn winning(health: &Health) -> bool { health.0 > 0 }
//= fn winning(all: Query<&Health>) -> bool { all.iter().all(|health| health.0 > 0) }
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[run_if(winning)] cheer] } }

fn main() {}
