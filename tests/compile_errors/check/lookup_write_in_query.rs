//! A system's query writes an indexed component
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq, Hash)]
#[component(index)]
struct Team(u8);

#[system]
fn shuffle(all: Query<Option<&mut Team>>) {}
//= fn shuffle(all: Query<Option<&Team>>, teams: Insert<Team>) {}

fn main() {}
