//! A world with link data that is not `Clone` is cloned
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
//= #[derive(Relation, Default, Clone)]
#[relation(data)]
struct Rope(f32);

#[derive(Schema)]
#[schema(relations(Rope))]
struct Harbour;

fn main() {
    let snapshot = World::<Harbour>::new().clone();
}
