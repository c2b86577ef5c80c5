//! Two terms of a query reach one component
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(all: Query<(&mut Health, Option<&Health>)>) {}
//= fn heal(all: Query<(&mut Health, Option<&Shield>)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
