//! An observer with the commands of another schema
#![allow(unused)]
include!("../game.rs");

use ecs::{Commands, OnAdd, OnRemove};

#[system]
fn react(_: OnAdd<Health>, commands: Commands<Game>) {}
//= fn react(_: OnAdd<Health>, commands: Commands<Observed>) {}

#[derive(Schema)]
#[schema(components(Health, Caption), resources(Score), events(Hit), observers(react))]
struct Observed;

fn main() {}
