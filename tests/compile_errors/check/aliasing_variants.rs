//! One variant writes what another reads from a related entity
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[derive(QueryData)]
enum Source<'a> { Own(Mut<'a, Health>), Parent(Related<'a, ChildOf, &'static Health>) }
//= enum Source<'a> { Own(Ref<'a, Health>), Parent(Related<'a, ChildOf, &'static Health>) }

#[system]
fn heal(source: Source) {}

fn main() {}
