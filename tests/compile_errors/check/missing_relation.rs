//! A system uses a missing relation
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;

#[derive(Schema)]
#[schema(components(Health))]
//= #[schema(components(Health), relations(ChildOf))]
struct Family;

#[system]
fn inherit(parent: Related<ChildOf, &Health>) {}

schedule! { Tick for Family { update: [inherit] } }

fn main() {}
