//! Two queries reach one component
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(all: Query<&mut Health>, players: Query<&Health, With<Player>>) {}
//= fn heal(both: ParamSet<(Query<&mut Health>, Query<&Health, With<Player>>)>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
