//! A `Spawn` lacks a required component
#![allow(unused)]
include!("../game.rs");

#[system]
fn grow(garden: Spawn<(Thorns, Health)>) {}
//= fn grow(garden: Spawn<(Thorns, Shield, Health)>) {}

schedule! { Tick for Game { update: [grow] } }

fn main() {}
