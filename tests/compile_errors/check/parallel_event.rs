//! One member sends an event that another reads
#![allow(unused)]
include!("../game.rs");

#[system]
fn attack(hits: EventWriter<Hit>) {}
#[system]
fn bleed(hits: EventReader<Hit>) {}

schedule! { Tick for Game { update: [parallel[attack, bleed]] } }
//= schedule! { Tick for Game { update: [attack, bleed] } }

fn main() {}
