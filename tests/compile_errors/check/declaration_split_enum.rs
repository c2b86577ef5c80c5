//! `split` on an enum
#![allow(unused)]
include!("../game.rs");

#[derive(Component, Clone, Copy)]
#[component(split)]
//= #[component(whole)]
enum Team { Red, Blue }

fn main() {}
