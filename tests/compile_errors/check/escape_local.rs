//! A reference is kept in a `Local`
#![allow(unused)]
include!("../game.rs");

#[system]
fn keep<'a>(health: &'a Health, mut last: Local<Option<&'a Health>>) {}
//= fn keep<'a>(health: &'a Health, mut last: Local<Option<i32>>) {}

schedule! { Tick for Game { update: [keep] } }

fn main() {}
