//! No target can match a query's `Related`
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn mourn(all: Query<Related<ChildOf, &Health, Without<Health>>>) {}
//= fn mourn(all: Query<Related<ChildOf, Entity, Without<Health>>>) {}

fn main() {}
