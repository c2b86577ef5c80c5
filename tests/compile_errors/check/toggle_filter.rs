//! `Disabled` of such a component
#![allow(unused)]
include!("../game.rs");

#[system]
fn mend(broken: Query<Entity, Disabled<Health>>) {}
//= fn mend(broken: Query<Entity, Disabled<Shield>>) {}

schedule! { Tick for Game { update: [mend] } }

fn main() {}
