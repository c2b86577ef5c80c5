//! An observer is listed in a schedule
#![allow(unused)]
include!("../game.rs");

#[system]
fn react(_: ecs::OnAdd<Health>) {}
//= fn react(_: Added<Caption>) {}

schedule! { Tick for Game { update: [react] } }

fn main() {}
