//! `Received` has a budget
#![allow(unused)]
include!("../game.rs");

#[derive(Event)]
#[event(target = 0)]
struct Poke(Entity);
#[derive(Schema)]
#[schema(events(Poke), resources(ecs::Seed))]
struct Yard;

#[system]
fn flinch(me: Entity, pokes: ecs::Received<Poke>) {}

schedule! { Tick for Yard { update: [#[budget(items = 9)] flinch] } }
//= schedule! { Tick for Yard { update: [flinch] } }

fn main() {}
