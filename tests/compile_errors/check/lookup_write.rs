//! A system writes a key in place
#![allow(unused)]
include!("../game.rs");

#[derive(Component, PartialEq, Eq, Hash)]
#[component(key)]
struct Slug(u32);

#[system]
fn rename(slug: &mut Slug) {}
//= fn rename(me: Entity, slug: &Slug, slugs: Insert<Slug>) {}

fn main() {}
