//! A public query item has a private component
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Fuse(u8);

#[derive(QueryData)]
pub struct Lit<'a> { fuse: Ref<'a, Fuse> }
//= struct Lit<'a> { fuse: Ref<'a, Fuse> }

fn main() {}
