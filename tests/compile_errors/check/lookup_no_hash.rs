//! A key has no `Hash`
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq)]
//= #[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
struct Slug(u32);

#[system]
fn find(slugs: Lookup<Slug>) {}

fn main() {}
