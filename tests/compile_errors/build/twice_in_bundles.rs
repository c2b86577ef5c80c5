//! Two bundles that are spawned together share a component
#![allow(unused)]
include!("../game.rs");

#[derive(Bundle)]
struct Knight { health: Health, shield: Shield }

fn main() {
    let mut world = World::<Game>::new();
    let knight = Knight { health: Health(9), shield: Shield(1) };
    world.spawn((knight, (Player, Health(5))));
    //= world.spawn((knight, Player));
}
