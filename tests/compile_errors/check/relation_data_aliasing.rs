//! A system reads a relation's data while it writes it
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
#[relation(data)]
struct Rope(f32);

#[system]
fn winch(ropes: ecs::LinksMut<Rope>, all: Links<Rope>) {}
//= fn winch(ropes: ecs::LinksMut<Rope>) {}

fn main() {}
