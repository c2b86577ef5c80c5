//! A required component starts disabled
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.spawn((Thorns, Off(Shield(1))));
    //= world.spawn((Off(Thorns), Off(Shield(1))));
}
