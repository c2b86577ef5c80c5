//! A query item with no variants
#![allow(unused)]
include!("../game.rs");

#[derive(QueryData)]
enum Target {}
//= enum Target { Any(Entity) }

fn main() {}
