//! A listed name doesn't exist
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal() {}

schedule! { Tick for Game { update: [heel] } }
//= schedule! { Tick for Game { update: [heal] } }

fn main() {}
