//! Every branch of an `Or` is ruled out
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(_: Or<(With<Player>, With<Enemy>)>,
    _: (Without<Player>, Without<Enemy>)) {}
    //= _: Without<Player>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
