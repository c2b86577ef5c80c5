//! The state of an entry is no resource
#![allow(unused)]
include!("../game.rs");

enum Weather { Rain }
//= #[derive(Resource)] enum Weather { Rain }
#[system]
fn cheer() {}

systems! { Outdoors: [#[in_state(Weather::Rain)] cheer] }

fn main() {}
