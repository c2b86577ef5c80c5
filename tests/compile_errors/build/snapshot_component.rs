//! A world with a component that is not `Clone` is cloned
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Component, Clone)]
struct Route(Vec<u32>);

#[derive(Schema)]
#[schema(components(Route))]
struct Race;

fn main() {
    let snapshot = World::<Race>::new().clone();
}
