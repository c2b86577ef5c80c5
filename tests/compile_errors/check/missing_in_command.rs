//! A command's bundle holds a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health))]
//= #[schema(components(Health, Enemy))]
struct Race;

#[system]
fn breed(nest: Spawn<(Health, Option<Enemy>)>) {}

schedule! { Tick for Race { update: [breed] } }

fn main() {}
