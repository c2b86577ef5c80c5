//! A budget allows no items
#![allow(unused)]
include!("../game.rs");

#[system]
fn cheer() {}

schedule! { Tick for Game { #[budget(items = 0)] update: [cheer] } }
//= schedule! { Tick for Game { #[budget(items = 1)] update: [cheer] } }

fn main() {}
