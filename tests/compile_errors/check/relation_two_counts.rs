//! A relation has two cardinalities
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
#[relation(one_to_one, many_to_many)]
//= #[relation(one_to_one)]
struct MarriedTo;

fn main() {}
