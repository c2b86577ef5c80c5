//! A term in `Satisfies`
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal(shielded: ecs::Satisfies<&Shield>) {}
//= fn heal(shielded: ecs::Satisfies<With<Shield>>) {}

fn main() {}
