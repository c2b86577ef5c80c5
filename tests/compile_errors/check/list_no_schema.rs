//! A schedule without its schema
#![allow(unused)]
include!("../game.rs");

schedule! { Tick { update: [] } }
//= schedule! { Tick for Game { update: [] } }

fn main() {}
