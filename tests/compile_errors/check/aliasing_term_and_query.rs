//! A term and a query reach one component
#![allow(unused)]
include!("../game.rs");

#[system]
fn chase(me: &mut Position, _: With<Enemy>,
    prey: Query<&Position, With<Player>>) {}
    //= prey: Query<&Position, (With<Player>, Without<Enemy>)>) {}

schedule! { Tick for Game { update: [chase] } }

fn main() {}
