//! A query made from the world uses a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Velocity(f32);

fn main() {
    let mut world = World::<Game>::new();
    world.query::<(&mut Position, &Velocity)>();
    //= world.query::<(&mut Position, &Health)>();
}
