//! Two writers of one event
#![allow(unused)]
include!("../game.rs");

#[system]
fn attack(near: EventWriter<Hit>, far: EventWriter<Hit>) {}
//= fn attack(hits: EventWriter<Hit>) {}

schedule! { Tick for Game { update: [attack] } }

fn main() {}
