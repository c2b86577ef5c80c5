//! A query needs a component enabled and disabled
#![allow(unused)]
include!("../game.rs");

#[system]
fn mend(broken: Query<&Shield, Disabled<Shield>>) {}
//= fn mend(broken: Query<AnyState<Shield>, Disabled<Shield>>) {}

schedule! { Tick for Game { update: [mend] } }

fn main() {}
