//! A world with a resource that is not `Clone` is restored
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
#[resource(transient)]
//= #[resource(external)]
struct Window(u32);

#[derive(Schema)]
#[schema(resources(Window))]
struct Race;

fn main() {
    World::<Race>::new().clone_from(&World::new());
}
