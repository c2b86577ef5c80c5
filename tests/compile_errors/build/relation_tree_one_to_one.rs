//! `spawn_tree` by a `one_to_one` relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
#[relation(one_to_one)]
//= #[relation(one_to_many)]
struct ChildOf;
#[derive(Schema)]
#[schema(components(Health, Player), relations(ChildOf))]
struct Family;

fn main() {
    let mut world = World::<Family>::new();
    world.spawn_tree::<ChildOf>(WithChildren(Player, [Health(1), Health(2)]));
}
