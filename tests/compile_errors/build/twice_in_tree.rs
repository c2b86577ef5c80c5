//! A bundle deep in a tree has a component twice
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;
#[derive(Schema)]
#[schema(components(Health, Player), relations(ChildOf))]
struct Family;

fn main() {
    let mut world = World::<Family>::new();
    let young = ([Player], WithChildren(Player, [(Health(1), Health(2))]));
    //= let young = ([Player], WithChildren(Player, [Health(1), Health(2)]));
    world.spawn_tree::<ChildOf>(WithChildren(Player, young));
}
