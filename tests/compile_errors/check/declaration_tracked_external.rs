//! An external resource is tracked
#![allow(unused)]
include!("../game.rs");

#[derive(Resource)]
#[resource(external, track)]
//= #[resource(external)]
struct Window;

fn main() {}
