//! `ancestors` of a relation that may have cycles
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
//= #[derive(Relation)] #[relation(acyclic)]
struct Follows;

#[system]
fn queue(me: Entity, follows: Links<Follows>) {
    follows.ancestors(me);
}

fn main() {}
