//! A component is in both bundles of an exchange
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    let hero = world.spawn((Player, Health(1)));
    world.exchange::<(Player, Health), _>(hero, (Enemy, Health(2)));
    //= world.exchange::<Player, _>(hero, (Enemy, Health(2)));
}
