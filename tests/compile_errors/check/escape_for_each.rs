//! A reference leaves `for_each`
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    let mut seen = Vec::new();
    world.query::<&Health>().for_each(|health| seen.push(health));
    //= world.query::<&Health>().for_each(|health| seen.push(health.0));
}
