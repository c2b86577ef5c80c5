//! `world.link` by a missing relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[derive(Schema)]
#[schema(components(Health))]
//= #[schema(components(Health), relations(ChildOf))]
struct Family;

fn main() {
    let mut world = World::<Family>::new();
    let (child, parent) = (world.spawn(()), world.spawn(()));
    world.link::<ChildOf>(child, parent);
}
