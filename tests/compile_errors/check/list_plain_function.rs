//! A listed function lacks `#[system]`
#![allow(unused)]
include!("../game.rs");

#[inline]
//= #[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
