//! An `async` system
#![allow(unused)]
include!("../game.rs");

#[system]
async fn load(health: &Health) {}
//= fn load(health: &Health) {}

schedule! { Tick for Game { update: [load] } }

fn main() {}
