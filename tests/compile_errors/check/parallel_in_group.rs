//! Members of a group conflict
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}
#[system]
fn report(health: &Health) {}

systems! { Care: [parallel[heal, report]] }
//= systems! { Care: [heal, report] }
schedule! { Tick for Game { update: [Care] } }

fn main() {}
