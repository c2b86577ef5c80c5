//! `Commands` spawns a component without one that it requires
#![allow(unused)]
include!("../game.rs");

#[system]
fn grow(mut commands: ecs::Commands<Game>) {
    commands.spawn(Thorns);
    //= commands.spawn((Thorns, Shield(1)));
}

fn main() {
    World::<Game>::new().run::<grow>();
}
