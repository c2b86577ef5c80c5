//! A fixed rate is negative
#![allow(unused)]
include!("../game.rs");

#[system]
fn cheer() {}

schedule! { Tick for Game { #[fixed(hz = -1)] update: [cheer] } }
//= schedule! { Tick for Game { #[fixed(hz = 1)] update: [cheer] } }

fn main() {}
