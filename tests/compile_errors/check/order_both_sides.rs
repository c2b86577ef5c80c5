//! Both systems state the order that is broken
#![allow(unused)]
include!("../game.rs");

#[system(before = collide)]
fn movement() {}
#[system(after = movement)]
fn collide() {}

schedule! { Tick for Game { update: [collide, movement] } }
//= schedule! { Tick for Game { update: [movement, collide] } }

fn main() {}
