//! `resource_changed` names a resource that isn't tracked
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
//= #[derive(Resource, Default)] #[resource(track)]
struct Gold(u32);
#[derive(Schema)]
#[schema(resources(Gold))]
struct Shop;
#[system]
fn cheer() {}

schedule! { Tick for Shop { update: [#[run_if(ecs::resource_changed<Gold>)] cheer] } }

fn main() {}
