//! `remove` of a tracked component that isn't `Clone`
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    let sign = world.spawn(Caption("Exit".into()));
    world.remove::<Caption>(sign);
    //= world.discard::<Caption>(sign);
}
