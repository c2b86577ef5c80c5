//! A query beside a `ParamSet` reaches what a member writes
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(both: ParamSet<(Query<&mut Health>, Query<&Health>)>,
    players: Query<&Health, With<Player>>) {}
    //= players: Query<Entity, With<Player>>) {}

schedule! { Tick for Game { update: [heal] } }

fn main() {}
