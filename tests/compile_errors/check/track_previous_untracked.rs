//! `previous` without `track`
#![allow(unused)]
include!("../game.rs");

#[derive(Component, Clone)]
#[component(previous)]
//= #[component(track, previous)]
struct Title(String);

fn main() {}
