//! A link's data has no `Default`
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
//= #[derive(Relation, Default)]
#[relation(data)]
struct Rope(f32);

#[derive(Schema)]
#[schema(relations(Rope))]
struct Harbour;

fn main() {
    World::<Harbour>::new().links::<Rope>().iter().count();
}
