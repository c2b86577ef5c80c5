//! Two stages with one name
#![allow(unused)]
include!("../game.rs");

schedule! { Tick for Game { update: [], update: [] } }
//= schedule! { Tick for Game { update: [], render: [] } }

fn main() {}
