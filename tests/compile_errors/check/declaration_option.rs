//! An unknown option
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(sprase)]
//= #[component(sparse)]
struct Burning;

#[system]
fn burn(burning: &Burning) {}

fn main() {}
