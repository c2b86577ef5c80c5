//! Two members write one component
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health, _: With<Player>) {}
#[system]
fn rot(health: &mut Health) {}
//= fn rot(health: &mut Health, _: Without<Player>) {}

schedule! { Tick for Game { update: [parallel[heal, rot]] } }

fn main() {}
