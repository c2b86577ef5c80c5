//! A saved component requires a transient one
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(transient)]
struct Mesh(u32);
#[derive(Component, serde::Serialize, serde::Deserialize)]
#[component(requires(Mesh))]
//= #[component(requires(Mesh), transient)]
struct Tint(u32);

#[derive(Schema)]
#[schema(components(Mesh, Tint))]
struct Race;

fn main() {
    World::<Race>::new().to_bytes().unwrap();
}
