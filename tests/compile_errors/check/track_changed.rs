//! `Changed` of such a component
#![allow(unused)]
include!("../game.rs");

#[system]
fn redraw(_: Changed<Health>) {}
//= fn redraw(_: Changed<Caption>) {}

schedule! { Tick for Game { update: [redraw] } }

fn main() {}
