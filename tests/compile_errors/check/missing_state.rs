//! A stage's state is missing
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
enum Weather { Sunny, Rainy }

#[system]
fn cheer() {}

schedule! { Tick for Game { #[on_enter(Weather::Sunny)] update: [cheer] } }
//= schedule! { Tick for Game { #[on_enter(Mode::Playing)] update: [cheer] } }

fn main() {}
