//! The schema lacks one instance of a generic component
#![allow(unused)]
include!("../game.rs");

#[system]
fn wind<T: Send + Sync + 'static>(timer: &mut Timer<T>) {}

schedule! { Tick for Game { update: [wind::<u8>, wind::<u64>] } }
//= schedule! { Tick for Game { update: [wind::<u8>, wind::<u16>] } }

fn main() {}
