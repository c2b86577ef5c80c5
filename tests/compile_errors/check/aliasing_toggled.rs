//! `Without` also matches a disabled component
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(broken: Query<&mut Health, Disabled<Shield>>,
    rest: Query<&Health, Without<Shield>>) {}
    //= rest: Query<&Health, With<Shield>>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
