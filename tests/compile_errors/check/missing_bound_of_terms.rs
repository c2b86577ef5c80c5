//! Generic terms lack their `DataIn` bound
#![allow(unused)]
include!("../game.rs");

fn count<Q: QueryData>(world: &mut World<Game>) -> usize {
//= fn count<Q: ecs::DataIn<Game>>(world: &mut World<Game>) -> usize {
    world.query::<Q>().count()
}

fn main() {}
