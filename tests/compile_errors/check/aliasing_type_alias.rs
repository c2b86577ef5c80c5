//! A type alias hides the component
#![allow(unused)]
include!("../game.rs");

type Life = Health;

#[system]
fn heal(health: &mut Health, life: &Life) {}
//= fn heal(life: &mut Life) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
