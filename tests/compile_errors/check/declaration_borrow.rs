//! A component that borrows
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Label<'a>(&'a str);
//= struct Label(&'static str);

#[system]
fn draw(label: &Label) {}

fn main() {}
