//! A query made from the world writes what it reads of a related entity
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;
#[derive(Schema)]
#[schema(components(Health, Player), relations(ChildOf))]
struct Family;

fn main() {
    let mut world = World::<Family>::new();
    world.query::<(&mut Health, Related<ChildOf, &Health>)>();
    //= world.query::<(&Health, Related<ChildOf, &Health>)>();
}
