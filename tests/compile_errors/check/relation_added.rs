//! `Added` of a relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn adopt(_: Added<ChildOf>) {}
//= fn adopt(_: Linked<ChildOf>) {}

fn main() {}
