//! Two systems in `parallel[..]` share a relation's data, and one writes it
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
#[relation(data, track)]
struct Rope(f32);

#[derive(Schema)]
#[schema(relations(Rope))]
struct Harbour;

#[system]
fn winch(ropes: ecs::LinksMut<Rope>) {}
#[system]
fn creak(_: Entity, _: Unlinked<Rope>, ropes: ecs::LinkChanges<Rope>) {}

schedule! {
    Tick for Harbour {
        update: [parallel[winch, creak]],
        //= update: [winch, creak],
    }
}

fn main() {}
