//! A value is given to a link of a relation without data
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
//= #[derive(Relation, Default)] #[relation(data)]
struct Rope;

#[derive(Schema)]
#[schema(relations(Rope))]
struct Harbour;

fn main() {
    let mut world = World::<Harbour>::new();
    let boat = world.spawn(());
    world.link_with(boat, boat, Rope);
}
