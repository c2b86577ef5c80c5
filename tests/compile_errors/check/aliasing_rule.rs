//! `excludes` proves nothing
#![allow(unused)]
include!("../game.rs");

#[system]
fn haunt(ghosts: Query<&mut Position, With<Ghost>>,
    living: Query<&Position, With<Health>>) {}
    //= living: Query<&Position, (With<Health>, Without<Ghost>)>) {}

schedule! { Tick for Game { update: [haunt] } }

fn main() {}
