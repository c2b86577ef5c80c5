//! A system uses a resource that the schema lacks
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health))]
//= #[schema(components(Health), resources(Score))]
struct Race;

#[system]
fn tally(health: &Health, score: ResMut<Score>) {}

schedule! { Tick for Race { update: [tally] } }

fn main() {}
