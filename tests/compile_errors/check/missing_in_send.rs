//! `world.send` of a missing event
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
struct Healed;

fn main() {
    let mut world = World::<Game>::new();
    world.send(Healed);
    //= world.send(Hit(1));
}
