//! A bundle has an excluded component
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn((Ghost, Health(9)));
    //= world.spawn((Ghost, Enemy));
}
