//! `Off` of such a component
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn((Player, Off(Health(9))));
    //= world.spawn((Player, Off(Shield(9))));
}
