//! A system with an input is listed
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(In(amount): In<i32>, health: &mut Health) {}
//= fn heal(amount: Res<Score>, health: &mut Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
