//! A generic system that is run on demand aliases
#![allow(unused)]
include!("../game.rs");

#[system]
fn copy<A: Component, B: Component>(from: &A, to: &mut B) {}

fn main() {
    let mut world = World::<Game>::new();
    let knight = world.spawn((Health(1), Shield(1)));
    world.run_on::<copy<Health, Health>>(knight);
    //= world.run_on::<copy<Health, Shield>>(knight);
}
