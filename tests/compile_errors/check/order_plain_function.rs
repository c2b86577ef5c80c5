//! `after` names a function that lacks `#[system]`
#![allow(unused)]
include!("../game.rs");

#[inline]
//= #[system]
fn heal() {}
#[system(after = heal)]
fn report() {}

schedule! { Tick for Game { update: [report] } }
//= schedule! { Tick for Game { update: [heal, report] } }

fn main() {}
