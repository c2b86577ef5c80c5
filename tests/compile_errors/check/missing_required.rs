//! A rule names a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Thorns))]
//= #[schema(components(Thorns, Shield))]
struct Race;

#[system]
fn prick(thorns: &Thorns) {}

schedule! { Tick for Race { update: [prick] } }

fn main() {}
