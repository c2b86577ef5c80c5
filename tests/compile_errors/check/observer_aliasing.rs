//! An observer whose parameters alias
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(_: OnAdd<Health>, own: &mut Health, all: Query<&Health>) {}
//= fn react(_: OnAdd<Health>, own: &Health, all: Query<&Health>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
