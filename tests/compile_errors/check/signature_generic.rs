//! A generic system takes a type that is no parameter
#![allow(unused)]
include!("../game.rs");

#[system]
fn decay<C: Component>(value: &mut C, rate: f32) {}
//= fn decay<C: Component>(value: &mut C, rate: Local<f32>) {}

schedule! { Tick for Game { update: [decay::<Health>] } }

fn main() {}
