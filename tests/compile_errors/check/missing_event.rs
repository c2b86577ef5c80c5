//! A system uses a missing event
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
struct Healed;

#[system]
fn cheer(events: EventReader<Healed>) {}
//= fn cheer(events: EventReader<Hit>) {}

schedule! { Tick for Game { update: [cheer] } }

fn main() {}
