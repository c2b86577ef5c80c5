//! An attribute is misspelt
#![allow(unused)]
include!("../game.rs");

#[system]
fn cheer() {}

schedule! { Tick for Game { #[evry(2)] update: [cheer] } }
//= schedule! { Tick for Game { #[every(2)] update: [cheer] } }

fn main() {}
