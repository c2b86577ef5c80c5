//! An order that applies only if the other is listed is broken
#![allow(unused)]
include!("../game.rs");

#[system]
fn heal() {}
#[system(after_if_listed = heal)]
fn report() {}

schedule! { Tick for Game { update: [report, heal] } }
//= schedule! { Tick for Game { update: [report] } }

fn main() {}
