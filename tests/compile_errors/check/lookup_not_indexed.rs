//! `Lookup` of a component with no index
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq, Hash)]
//= #[derive(Component, PartialEq, Eq, Hash)] #[component(index)]
struct Team(u8);

#[system]
fn muster(teams: Lookup<Team>) {}

fn main() {}
