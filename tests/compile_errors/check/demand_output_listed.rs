//! A system that returns a value is listed
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(all: Query<&Health>) -> usize { all.count() }
//= fn count(all: Query<&Health>, mut score: ResMut<Score>) { score.0 = all.count() as u32 }

schedule! { Tick for Game { update: [count] } }

fn main() {}
