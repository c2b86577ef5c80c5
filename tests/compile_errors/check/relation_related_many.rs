//! `Related` over a `many_to_many` relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
#[relation(many_to_many)]
struct Likes;

#[system]
fn envy(friend: Related<Likes, &Health>) {}
//= fn envy(me: Entity, likes: Links<Likes>, friends: Query<&Health>) {}

fn main() {}
