//! A batch's bundles have an excluded component
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn_batch([(Ghost, Health(9))]);
    //= world.spawn_batch([(Ghost, Enemy)]);
}
