//! A named query item holds a plain reference
#![allow(unused)]
include!("../game.rs");

#[derive(QueryData)]
struct Victim<'a> { health: &'a mut Health }
//= struct Victim<'a> { health: Mut<'a, Health> }

#[system]
fn burn(victim: Victim) {}

schedule! { Tick for Game { update: [burn] } }

fn main() {}
