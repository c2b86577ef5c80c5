//! Only another instance of a generic system comes first
#![allow(unused)]
include!("../game.rs");

#[system]
fn decay<C: Component>(value: &mut C) {}
#[system(after = decay::<Shield>)]
fn report() {}

schedule! { Tick for Game { update: [decay::<Health>, report, decay::<Shield>] } }
//= schedule! { Tick for Game { update: [decay::<Shield>, report, decay::<Health>] } }

fn main() {}
