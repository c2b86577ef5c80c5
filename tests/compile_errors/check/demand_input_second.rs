//! `In` isn't the first parameter
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health, amount: In<i32>) {}
//= fn heal(amount: In<i32>, health: &mut Health) {}

fn main() {}
