//! A call on the world names a missing resource
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
struct Gravity(f32);

fn main() {
    let mut world = World::<Game>::new();
    world.resource::<Gravity>();
    //= world.resource::<Score>();
}
