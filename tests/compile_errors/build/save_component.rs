//! A world with a component that serde can't handle is saved
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Component, serde::Serialize, serde::Deserialize)]
struct Route(Vec<u32>);

#[derive(Schema)]
#[schema(components(Route))]
struct Race;

fn main() {
    World::<Race>::new().to_bytes().unwrap();
}
