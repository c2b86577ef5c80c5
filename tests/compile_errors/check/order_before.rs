//! A system is in a later stage than one that it must precede
#![allow(unused)]
include!("../game.rs");

#[system(before = movement)]
fn input() {}
#[system]
fn movement() {}

schedule! { Tick for Game { update: [movement], late: [input] } }
//= schedule! { Tick for Game { early: [input], update: [movement] } }

fn main() {}
