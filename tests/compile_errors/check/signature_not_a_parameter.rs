//! A type that is no parameter
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health, amount: i32) {}
//= fn heal(health: &mut Health, amount: Local<i32>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
