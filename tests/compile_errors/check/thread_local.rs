//! A `Local` isn't `Send`
#![allow(unused)]
include!("../game.rs");

#[system]
fn count(seen: Local<std::rc::Rc<u32>>) {}
//= fn count(seen: Local<std::sync::Arc<u32>>) {}

schedule! { Tick for Game { update: [count] } }

fn main() {}
