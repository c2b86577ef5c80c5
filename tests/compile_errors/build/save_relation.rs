//! A world with link data that serde can't handle is saved and loaded
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
//= #[derive(Relation, Default, serde::Serialize, serde::Deserialize)]
#[relation(data)]
struct Rope(f32);

#[derive(Schema)]
#[schema(relations(Rope))]
struct Harbour;

fn main() {
    let bytes = World::<Harbour>::new().to_bytes().unwrap();
    World::<Harbour>::from_bytes(&bytes).unwrap().checksum().unwrap();
}
