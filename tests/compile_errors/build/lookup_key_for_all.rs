//! One key is inserted into all that a filter matches
#![allow(unused)]
include!("../game.rs");

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(key)]
//= #[component(index)]
struct Team(u8);

#[derive(Schema)]
#[schema(components(Player, Team))]
struct League;

fn main() {
    World::<League>::new().insert_matching::<With<Player>, _>(Team(1));
}
