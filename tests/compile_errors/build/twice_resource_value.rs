//! A resource is given two values
#![allow(unused)]
include!("../game.rs");

fn main() {
    World::<Game>::with_resources((Score(1), Score(2)));
    //= World::<Game>::with_resources(Score(2));
}
