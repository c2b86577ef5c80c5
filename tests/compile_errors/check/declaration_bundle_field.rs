//! A bundle's field is no component
#![allow(unused)]
include!("../game.rs");

#[derive(Bundle)]
struct Knight { health: Health, armour: u32 }
//= struct Knight { health: Health, armour: Shield }

fn main() {}
