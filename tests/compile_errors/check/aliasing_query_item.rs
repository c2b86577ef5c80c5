//! A named query item holds the other borrow
#![allow(unused)]
include!("../game.rs");

#[derive(QueryData)]
struct Victim<'a> { health: Mut<'a, Health> }

#[system]
fn burn(victim: Victim, health: &Health) {}
//= fn burn(victim: Victim) {}

schedule! { Tick for Game { update: [burn] } }

fn main() {}
