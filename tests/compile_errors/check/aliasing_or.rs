//! One branch of an `Or` overlaps
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(any: Query<&mut Health, Or<(With<Player>, With<Enemy>)>>,
    rest: Query<&Health, Without<Player>>) {}
    //= rest: Query<&Health, (Without<Player>, Without<Enemy>)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
