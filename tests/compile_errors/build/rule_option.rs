//! An `Option` could break a rule
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn((Thorns, Some(Shield(1))));
    //= world.try_spawn((Thorns, Some(Shield(1))));
}
