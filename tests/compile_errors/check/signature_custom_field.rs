//! A custom parameter holds a term
#![allow(unused)]
include!("../game.rs");

#[derive(SystemParam)]
struct Arena<'a> { health: &'a Health }
//= struct Arena<'a> { health: Query<'a, &'static Health> }

#[system]
fn referee(arena: Arena) {}

schedule! { Tick for Game { update: [referee] } }

fn main() {}
