//! A stage runs every zero ticks
#![allow(unused)]
include!("../game.rs");

#[system]
fn cheer() {}

schedule! { Tick for Game { #[every(0)] update: [cheer] } }
//= schedule! { Tick for Game { #[every(1)] update: [cheer] } }

fn main() {}
