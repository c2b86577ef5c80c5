//! A spawned bundle holds a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Velocity(f32);

fn main() {
    let mut world = World::<Game>::new();
    world.spawn((Health(9), Velocity(1.0)));
    //= world.spawn((Health(9), Player));
}
