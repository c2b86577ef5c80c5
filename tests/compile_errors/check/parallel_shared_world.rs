//! `&World` is in a `parallel[..]`
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(world: &World<Game>) {}
#[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [parallel[heal, count]] } }
//= schedule! { Tick for Game { update: [heal, count] } }

fn main() {}
