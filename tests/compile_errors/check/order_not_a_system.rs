//! `after` names something else
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal() {}
#[system(after = Health)]
//= #[system(after = heal)]
fn report() {}

schedule! { Tick for Game { update: [heal, report] } }

fn main() {}
