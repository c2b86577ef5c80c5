//! Members with disjoint queries write one resource
#![allow(unused)]
include!("../game.rs");

#[system]
fn reward(_: With<Player>, score: ResMut<Score>) {}
#[system]
fn punish(_: Without<Player>, score: ResMut<Score>) {}

schedule! { Tick for Game { update: [parallel[reward, punish]] } }
//= schedule! { Tick for Game { update: [reward, punish] } }

fn main() {}
