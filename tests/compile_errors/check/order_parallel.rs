//! Both systems are in one `parallel[..]`
#![allow(unused)]
include!("../game.rs");

#[system]
fn movement() {}
#[system(after = movement)]
fn collide() {}

schedule! { Tick for Game { update: [parallel[movement, collide]] } }
//= schedule! { Tick for Game { update: [movement, collide] } }

fn main() {}
