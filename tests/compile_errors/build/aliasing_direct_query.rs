//! A query made from the world reaches a component twice
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.query::<(&mut Health, &Health)>();
    //= world.query::<&mut Health>();
}
