//! `impl Trait` for a parameter
#![allow(unused)]
include!("../game.rs");

#[system]
fn decay(value: &mut impl Component) {}
//= fn decay<C: Component>(value: &mut C) {}

fn main() {}
