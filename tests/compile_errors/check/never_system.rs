//! A system needs a component and its absence
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health, _: Without<Health>) {}
//= fn heal(health: &mut Health, _: Without<Poisoned>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
