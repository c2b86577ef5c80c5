//! `Related` writes
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn nurse(parent: Related<ChildOf, &mut Health>) {}
//= fn nurse(me: Entity, links: Links<ChildOf>, parents: Query<&mut Health>) {}

fn main() {}
