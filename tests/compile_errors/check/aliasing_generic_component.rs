//! Two parameters reach one generic component
#![allow(unused)]
include!("../game.rs");

#[system]
fn wind(short: &mut Timer<u8>, long: &Timer<u8>) {}
//= fn wind(short: &mut Timer<u8>, long: &Timer<u16>) {}

schedule! { Tick for Game { update: [wind] } }

fn main() {}
