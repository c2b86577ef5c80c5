//! `Received` is in a system with no terms
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
#[event(target = 0)]
struct Poke(Entity);
#[derive(Schema)]
#[schema(events(Poke), resources(ecs::Seed))]
struct Yard;

#[system]
fn flinch(pokes: ecs::Received<Poke>) {}
//= fn flinch(me: Entity, pokes: ecs::Received<Poke>) {}

schedule! { Tick for Yard { update: [flinch] } }

fn main() {}
