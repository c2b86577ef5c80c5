//! A system is listed before one that it must follow
#![allow(unused)]
include!("../game.rs");

#[system]
fn movement() {}
#[system(after = movement)]
fn collide() {}

schedule! { Tick for Game { update: [collide, movement] } }
//= schedule! { Tick for Game { update: [movement, collide] } }

fn main() {}
