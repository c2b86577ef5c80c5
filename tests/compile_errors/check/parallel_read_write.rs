//! One member writes what another reads
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}
#[system]
fn report(health: &Health) {}

schedule! { Tick for Game { update: [parallel[heal, report]] } }
//= schedule! { Tick for Game { update: [heal, report] } }

fn main() {}
