//! A list without a stage's name
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal() {}

schedule! { Tick for Game { [heal] } }
//= schedule! { Tick for Game { update: [heal] } }

fn main() {
    Tick::new().run(&mut World::new()).unwrap();
}
