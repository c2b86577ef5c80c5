//! `Neighbours` beside a writer of the positions, in one `parallel[..]`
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

#[system]
fn walk(at: &mut Spot) {}
#[system]
fn huddle(health: &mut Health, near: Neighbours<Spot>) {}

schedule! { Tick for Field { update: [parallel[walk, huddle]] } }
//= schedule! { Tick for Field { update: [walk, huddle] } }

fn main() {}
