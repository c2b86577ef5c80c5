//! `set_enabled` of such a component
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    let knight = world.spawn((Health(9), Shield(1)));
    world.set_enabled::<Health>(knight, false);
    //= world.set_enabled::<Shield>(knight, false);
}
