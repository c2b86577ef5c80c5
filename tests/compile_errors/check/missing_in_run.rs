//! A system that is run directly uses a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Velocity(f32);

#[system]
fn drag(vel: &mut Velocity) {}
//= fn drag(pos: &mut Position) {}

fn main() {
    let mut world = World::<Game>::new();
    world.run::<drag>();
}
