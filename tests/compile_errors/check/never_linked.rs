//! A system needs an entity both linked and unlinked
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[system]
fn adopt(_: Unlinked<ChildOf>, parent: Related<ChildOf, &Health>) {}
//= fn adopt(parent: Option<Related<ChildOf, &Health>>) {}

fn main() {}
