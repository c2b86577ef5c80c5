//! An optional term proves nothing
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(rest: Query<&mut Health, Without<Player>>,
    players: Query<(&Health, Option<&Player>)>) {}
    //= players: Query<(&Health, &Player)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
