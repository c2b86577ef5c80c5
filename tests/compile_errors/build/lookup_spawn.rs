//! `spawn` with a key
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
    world.spawn((Slug(1), Health(9)));
    //= world.try_spawn((Slug(1), Health(9)));
}
