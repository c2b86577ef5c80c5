//! A function returns `impl Bundle`
#![allow(unused)]
include!("../game.rs");

fn goblin() -> impl Bundle { (Health(5), Enemy) }
//= fn goblin() -> impl ecs::BundleOf<Game> { (Health(5), Enemy) }

fn main() {
    World::<Game>::new().spawn(goblin());
}
