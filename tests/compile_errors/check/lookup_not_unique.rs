//! `get` from an index that isn't unique
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq, Hash)]
#[component(index)]
struct Team(u8);

#[system]
fn muster(teams: Lookup<Team>) {
    teams.get(&Team(1));
    //= teams.all(&Team(1));
}

fn main() {}
