//! `Reduce` of a resource with no `Combine`
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(_: With<Enemy>, total: ecs::Reduce<Score>) {}
//= fn count(_: With<Enemy>, total: ResMut<Score>) {}

fn main() {}
