//! `run_if` has `&&`
#![allow(unused)]
include!("../game.rs");

#[condition]
fn is_due() -> bool { true }
#[system]
fn cheer() {}

schedule! { Tick for Game { update: [#[run_if(is_due && is_due)] cheer] } }
//= schedule! { Tick for Game { update: [#[run_if(is_due)] #[run_if(is_due)] cheer] } }

fn main() {}
