//! An event that nothing observes is triggered
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
#[event(target = 0)]
struct Poke(Entity);

#[system]
fn flinch(_: ecs::On<Poke>) {}

#[derive(Schema)]
#[schema(events(Poke))]
//= #[schema(events(Poke), observers(flinch))]
struct Quiet;

fn main() {
    let mut world = World::<Quiet>::new();
    let entity = world.spawn(());
    world.trigger(Poke(entity));
}
