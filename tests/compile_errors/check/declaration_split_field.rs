//! `split` with a field that isn't `Copy`
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(split)]
//= #[component(whole)]
struct Label { size: f32, text: String }

#[system]
fn draw(label: &Label) {}

fn main() {}
