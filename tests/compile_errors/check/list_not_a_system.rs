//! A listed type is no system
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [Health] } }
//= schedule! { Tick for Game { update: [heal] } }

fn main() {}
