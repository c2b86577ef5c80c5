//! A relation without data has a version
#![allow(unused)]
include!("../game.rs");

#[derive(Relation, Default)]
#[relation(version = 2)]
//= #[relation(data, version = 2)]
struct Rope;

fn main() {}
