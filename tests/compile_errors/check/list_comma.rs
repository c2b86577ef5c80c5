//! A missing comma
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal() {}
#[system(after = heal)]
fn report() {}

schedule! { Tick for Game { update: [heal report] } }
//= schedule! { Tick for Game { update: [heal, report] } }

fn main() {
    Tick::new().run_stage(Tick::UPDATE, &mut World::new()).unwrap();
}
