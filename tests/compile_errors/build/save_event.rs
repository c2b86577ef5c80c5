//! A world with an event that serde can't handle is loaded
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
//= #[derive(Event)] #[event(transient)]
struct Horn;

#[derive(Schema)]
#[schema(events(Horn))]
struct Race;

fn main() {
    let loaded = World::<Race>::from_bytes(&[]);
}
