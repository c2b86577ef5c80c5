//! The other system isn't listed
#![allow(unused)]
include!("../game.rs");

#[system]
fn movement() {}
#[system(after = movement)]
fn collide() {}

schedule! { Tick for Game { update: [collide] } }
//= schedule! { Tick for Game { update: [movement, collide] } }

fn main() {}
