//! `Satisfies` asks for changes outside a system
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.view::<ecs::Satisfies<Changed<Caption>>>();
    //= world.view::<ecs::Satisfies<With<Caption>>>();
}
