//! A reference to a relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn follow(parent: &ChildOf) {}
//= fn follow(parents: Links<ChildOf>) {}

fn main() {}
