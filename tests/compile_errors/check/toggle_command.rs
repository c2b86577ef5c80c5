//! `Toggle` of a component without `toggle`
#![allow(unused)]
include!("../game.rs");

#[system]
fn stun(switch: Toggle<Health>) {}
//= fn stun(switch: Toggle<Shield>) {}

schedule! { Tick for Game { update: [stun] } }

fn main() {}
