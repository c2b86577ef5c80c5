//! A command's bundle has a component twice
#![allow(unused)]
include!("../game.rs");

#[system]
fn breed(nest: Spawn<(Health, Enemy, Health)>) {}
//= fn breed(nest: Spawn<(Health, Enemy)>) {}

schedule! { Tick for Game { update: [breed] } }

fn main() {}
