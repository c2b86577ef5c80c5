//! A query's filter names a missing component
#![allow(unused)]
include!("../game.rs");

#[derive(Schema)]
#[schema(components(Health, Player))]
//= #[schema(components(Health, Player, Enemy))]
struct Race;

#[system]
fn heal(all: Query<&mut Health, Or<(With<Player>, Without<Enemy>)>>) {}

schedule! { Tick for Race { update: [heal] } }

fn main() {}
