//! A parameter asks for `'static`
#![allow(unused)]
include!("../game.rs");

#[system]
fn keep(health: &'static Health) {}
//= fn keep(health: &Health) {}

schedule! { Tick for Game { update: [keep] } }

fn main() {}
