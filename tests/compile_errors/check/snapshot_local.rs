//! A schedule with a `Local` that is not `Clone` is cloned
#![allow(unused)]
include!("../game.rs");

#[derive(Default)]
//= #[derive(Default, Clone)]
struct Laps(u32);

#[system]
fn count(mut laps: Local<Laps>) {}

schedule! { Tick for Game { update: [count] } }

fn main() {
    let snapshot = Clone::clone(&Tick::new());
}
