//! A reference to a relation, in a query
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn follow(all: Query<(&Health, &ChildOf)>) {}
//= fn follow(all: Query<(&Health, Related<ChildOf, Entity>)>) {}

fn main() {}
