//! A member takes the whole world
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}
#[system]
fn reset(world: &mut World<Game>) {}

schedule! { Tick for Game { update: [parallel[heal, reset]] } }
//= schedule! { Tick for Game { update: [heal, reset] } }

fn main() {}
