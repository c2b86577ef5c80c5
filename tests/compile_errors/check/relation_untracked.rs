//! `LinkChanges` of a relation that isn't tracked
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
//= #[derive(Relation)] #[relation(track)]
struct WornBy;

#[system]
fn on_equip(worn: ecs::LinkChanges<WornBy>) {}

fn main() {}
