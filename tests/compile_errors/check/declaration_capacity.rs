//! An event's capacity is zero
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
#[event(capacity = 0)]
//= #[event(capacity = 1)]
struct Healed;

fn main() {}
