//! `run_with` of a per-entity system
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(In(amount): In<i32>, health: &mut Health) {}

fn main() {
    let mut world = World::<Game>::new();
    let knight = world.spawn(Health(1));
    world.run_with::<heal>(5);
    //= world.run_on_with::<heal>(knight, 5);
}
