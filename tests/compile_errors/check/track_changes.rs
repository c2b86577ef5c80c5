//! `Changes` of such a component
#![allow(unused)]
include!("../game.rs");

#[system]
fn mirror(changes: Changes<Health>) {}
//= fn mirror(changes: Changes<Caption>) {}

schedule! { Tick for Game { update: [mirror] } }

fn main() {}
