//! `len` of a query that tests each entity
#![allow(unused)]
include!("../game.rs");

fn main() {
    let mut world = World::<Game>::new();
    world.view::<&Poisoned>().len();
    //= world.view::<&Poisoned>().count();
}
