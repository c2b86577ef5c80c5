//! A generic system that is run directly aliases
#![allow(unused)]
include!("../game.rs");

#[system]
fn copy<A: Component, B: Component>(from: &A, to: &mut B) {}

fn main() {
    let mut world = World::<Game>::new();
    world.run::<copy<Health, Health>>();
    //= world.run::<copy<Health, Shield>>();
}
