//! The schema lacks the state of a group's entry
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
enum Weather { Rain }
#[system]
fn cheer() {}

systems! { Outdoors: [#[in_state(Weather::Rain)] cheer] }
//= systems! { Outdoors: [#[in_state(Mode::Playing)] cheer] }

schedule! { Tick for Game { update: [Outdoors] } }

fn main() {}
