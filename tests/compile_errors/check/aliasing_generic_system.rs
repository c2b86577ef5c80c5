//! Type arguments make two parameters the same
#![allow(unused)]
include!("../game.rs");

#[system]
fn copy<A: Component, B: Component>(from: &A, to: &mut B) {}

schedule! { Tick for Game { update: [copy::<Health, Health>] } }
//= schedule! { Tick for Game { update: [copy::<Health, Shield>] } }

fn main() {}
