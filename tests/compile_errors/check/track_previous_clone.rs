//! `previous` without `Clone`
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
//= #[derive(Component, Clone)]
#[component(track, previous)]
struct Title(String);

fn main() {}
