//! A query made from the world can't match
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.view_filtered::<&Health, Without<Health>>();
    //= world.view_filtered::<&Health, Without<Poisoned>>();
}
