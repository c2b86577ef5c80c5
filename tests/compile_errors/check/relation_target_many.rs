//! `target` of a `many_to_many` relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
#[relation(many_to_many)]
struct Likes;

#[system]
fn visit(me: Entity, likes: Links<Likes>) {
    likes.target(me);
    //= likes.targets(me);
}

fn main() {}
