//! An option in the wrong form
#![allow(unused)]
include!("../game.rs");

#[system(serial = true)]
//= #[system(serial)]
fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
