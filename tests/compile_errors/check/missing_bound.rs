//! A generic component lacks its `Has` bound
#![allow(unused)]
include!("../game.rs");

fn holds<C: Component>(world: &World<Game>, entity: Entity) -> bool {
//= fn holds<C: Component>(world: &World<Game>, entity: Entity) -> bool where Game: ecs::Has<C> {
    world.has::<C>(entity)
}

fn main() {}
