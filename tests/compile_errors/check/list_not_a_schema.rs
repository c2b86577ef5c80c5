//! A schedule is for something that is no schema
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Health { update: [heal] } }
//= schedule! { Tick for Game { update: [heal] } }

fn main() {}
