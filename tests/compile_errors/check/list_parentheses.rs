//! `parallel` with parentheses
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(health: &mut Health) {}

schedule! { Tick for Game { update: [parallel(heal)] } }
//= schedule! { Tick for Game { update: [parallel[heal]] } }

fn main() {
    Tick::new().run(&mut World::new()).unwrap();
}
