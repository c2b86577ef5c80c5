//! An observer with a `Local`
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(_: OnAdd<Health>, count: Local<u32>) {}
//= fn react(_: OnAdd<Health>, count: ResMut<Score>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
