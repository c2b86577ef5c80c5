//! Two parameters reach one resource
#![allow(unused)]
include!("../game.rs");

#[system]
fn tally(old: Res<Score>, new: ResMut<Score>) {}
//= fn tally(new: ResMut<Score>) {}

schedule! { Tick for Game { update: [tally] } }

fn main() {}
