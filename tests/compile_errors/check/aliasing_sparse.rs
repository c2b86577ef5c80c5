//! A sparse filter on one side only
#![allow(unused)]
include!("../game.rs");

#[system]
fn spread(sick: Query<&Health, With<Poisoned>>,
    rest: Query<&mut Health>) {}
    //= rest: Query<&mut Health, Without<Poisoned>>) {}

schedule! { Tick for Game { update: [spread] } }

fn main() {}
