//! A reference is kept across a change to the world
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    let knight = world.spawn(Health(9));
    let health = world.view::<&Health>().get(knight).unwrap();
    //= let health = Health(world.view::<&Health>().get(knight).unwrap().0);
    world.despawn(knight);
    assert_eq!(health.0, 9);
}
