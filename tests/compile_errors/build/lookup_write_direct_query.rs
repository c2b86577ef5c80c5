//! A query made from the world writes a key
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
struct Slug(u32);
#[derive(Schema)]
#[schema(components(Slug, Health))]
struct Shop;

fn main() {
    let mut world = World::<Shop>::new();
    world.query::<&mut Slug>();
    //= world.query::<&Slug>();
}
