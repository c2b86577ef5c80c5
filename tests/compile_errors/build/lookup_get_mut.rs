//! `get_mut` of a key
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
    let sword = world.try_spawn(Slug(1)).unwrap();
    world.get_mut::<Slug>(sword);
    //= world.insert(sword, Slug(2));
}
