//! A system writes what it reads of a related entity
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn follow(at: &mut Position, parent: Related<ChildOf, &Position>) {}
//= fn follow(at: &mut Position, parent: Related<ChildOf, &Position, Unlinked<ChildOf>>) {}

fn main() {}
