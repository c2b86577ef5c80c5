//! `Neighbours`, in a schema with no `Space`
#![allow(unused)]
include!("../game.rs");

use ecs::space::{InSpace, Neighbours, Space};

#[derive(Component)]
struct Spot([f32; 2]);

impl InSpace for Spot {
    type Vector = [f32; 2];
    fn position(&self) -> [f32; 2] { self.0 }
}

#[derive(Schema)]
#[schema(components(Spot, Health), resources(Space<Spot>))]
struct Field;

#[derive(Schema)]
#[schema(components(Spot, Health))]
struct Bare;

#[system]
fn huddle(health: &mut Health, near: Neighbours<Spot>) {}

schedule! { Tick for Bare { update: [huddle] } }
//= schedule! { Tick for Field { update: [huddle] } }

fn main() {}
