//! A relation has a field
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf(Entity);
//= struct ChildOf;

fn main() {}
