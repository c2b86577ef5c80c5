//! A resource has no `Default` and is given no value
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
struct Gravity(f32);

#[derive(Schema)]
#[schema(resources(Gravity))]
struct Race;

fn main() {
    World::<Race>::new();
    //= World::<Race>::with_resources(Gravity(9.8));
}
