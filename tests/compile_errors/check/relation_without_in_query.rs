//! `Without` of a relation, in a query
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn count(roots: Query<Entity, Without<ChildOf>>) {}
//= fn count(roots: Query<Entity, Unlinked<ChildOf>>) {}

fn main() {}
