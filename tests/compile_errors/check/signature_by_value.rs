//! A component by value
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: Health) {}
//= fn heal(health: &Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
