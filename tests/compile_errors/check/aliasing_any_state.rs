//! `AnyState` also reads an enabled component
#![allow(unused)]
include!("../game.rs");

#[system]
fn charge(up: Query<&mut Shield>,
    down: Query<AnyState<Shield>>) {}
    //= down: Query<AnyState<Shield>, Disabled<Shield>>) {}

schedule! { Tick for Game { update: [charge] } }

fn main() {}
