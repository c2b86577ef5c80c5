//! A term by value, in a query made from the world
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.query::<Health>();
    //= world.query::<&Health>();
}
