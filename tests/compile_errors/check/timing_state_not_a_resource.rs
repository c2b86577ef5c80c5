//! A state is no resource
#![allow(unused)]
include!("../game.rs");

enum Weather { Sunny, Rainy }

#[system]
fn cheer() {}

schedule! { Tick for Game { #[in_state(Weather::Sunny)] update: [cheer] } }
//= schedule! { Tick for Game { #[in_state(Mode::Playing)] update: [cheer] } }

fn main() {}
