//! A component in `Res`
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: Res<Health>) {}
//= fn heal(health: &Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
