//! `With` of a relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn follow(_: With<ChildOf>) {}
//= fn follow(_: Linked<ChildOf>) {}

fn main() {}
