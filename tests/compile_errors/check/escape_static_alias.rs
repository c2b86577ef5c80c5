//! An alias asks for `'static`
#![allow(unused)]
include!("../game.rs");

type Kept = Res<'static, Score>;
//= type Kept<'a> = Res<'a, Score>;

#[system]
fn keep(score: Kept) {}

schedule! { Tick for Game { update: [keep] } }

fn main() {}
