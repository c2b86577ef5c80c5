//! A bundle lacks a required component
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn(Thorns);
    //= world.spawn((Thorns, Shield(1)));
}
