//! A query's terms without their tuple
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(all: Query<&Health, &Shield>) {}
//= fn heal(all: Query<(&Health, &Shield)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
