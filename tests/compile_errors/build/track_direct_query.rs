//! `Changed` in a query made from the world
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.view_filtered::<Entity, Changed<Caption>>();
    //= world.view_filtered::<Entity, With<Caption>>();
}
