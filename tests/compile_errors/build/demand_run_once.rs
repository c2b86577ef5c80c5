//! `run_on` of a system with no terms
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(all: Query<&Health>) -> usize { all.count() }

fn main() {
    let mut world = World::<Game>::new();
    let knight = world.spawn(Health(1));
    world.run_on::<count>(knight);
    //= world.run_with::<count>(());
}
