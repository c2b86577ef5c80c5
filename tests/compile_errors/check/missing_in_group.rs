//! A system of a group uses a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health))]
//= #[schema(components(Health, Position))]
struct Race;

#[system]
fn heal(health: &mut Health) {}
#[system]
fn fall(pos: &mut Position) {}
#[system(after = heal)]
fn report(health: &Health) {}

systems! { Physics: [heal, fall] }
schedule! { Tick for Race { update: [Physics, report] } }

fn main() {}
