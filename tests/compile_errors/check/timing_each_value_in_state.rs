//! `each_value` is in `in_state`
#![allow(unused)]
include!("../game.rs");

schedule! { Tick for Game { #[in_state(Mode::Playing, each_value)] play: [] } }
//= schedule! { Tick for Game { #[in_state(Mode::Playing)] play: [] } }

fn main() {}
