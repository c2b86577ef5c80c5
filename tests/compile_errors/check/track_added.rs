//! `Added` of a component without `track`
#![allow(unused)]
include!("../game.rs");

#[system]
fn greet(_: Added<Health>) {}
//= fn greet(_: Added<Caption>) {}

schedule! { Tick for Game { update: [greet] } }

fn main() {}
