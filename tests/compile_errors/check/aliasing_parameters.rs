//! Two parameters reach one component
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health, before: &Health) {}
//= fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
