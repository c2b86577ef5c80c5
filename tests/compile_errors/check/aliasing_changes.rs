//! `Changes` beside a write of its component
#![allow(unused)]
include!("../game.rs");

#[system]
fn trim(caption: &mut Caption, changes: Changes<Caption>) {}
//= fn trim(caption: &mut Caption, _: Changed<Caption>) {}

schedule! { Tick for Game { update: [trim] } }

fn main() {}
