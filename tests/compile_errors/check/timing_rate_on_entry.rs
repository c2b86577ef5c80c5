//! A rate is on an entry
#![allow(unused)]
include!("../game.rs");

#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[every(2)] cheer] } }
//= schedule! { Tick for Game { #[every(2)] update: [cheer] } }

fn main() {}
