//! `Time` in `Res`
#![allow(unused)]
include!("../game.rs");

#[system]
fn fall(time: Res<Time>) {}
//= fn fall(time: Time) {}

fn main() {}
