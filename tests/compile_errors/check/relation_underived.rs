//! `Links` of a type that is no relation
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Relation)]
struct ChildOf;

#[system]
fn count(links: Links<ChildOf>) {}

fn main() {}
