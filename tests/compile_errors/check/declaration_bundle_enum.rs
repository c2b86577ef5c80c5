//! A derive that needs a struct
#![allow(unused)]
include!("../game.rs");

#[derive(Bundle)]
enum Recruit { Knight(Health) }
//= struct Recruit(Health);

fn main() {}
