//! A system is listed before a group that it must follow
#![allow(unused)]
include!("../game.rs");

#[system]
fn movement() {}
#[system(after = Physics)]
fn draw() {}

systems! { Physics: [movement] }
schedule! { Tick for Game { update: [draw, Physics] } }
//= schedule! { Tick for Game { update: [Physics, draw] } }

fn main() {}
