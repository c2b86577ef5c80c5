//! A relation's option is misspelt
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
#[relation(acylic)]
//= #[relation(acyclic)]
struct ChildOf;

fn main() {}
