//! An observer that reads events
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(_: OnAdd<Health>, hits: EventReader<Hit>) {}
//= fn react(_: OnAdd<Health>, hits: EventWriter<Hit>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
