//! One writes what another reads of a related entity
#![allow(unused)]
include!("../game.rs");

#[derive(Relation)]
struct ChildOf;
#[derive(Schema)]
#[schema(components(Health, Player), relations(ChildOf))]
struct Family;

#[system]
fn heal(health: &mut Health, _: Without<Player>) {}
#[system]
fn worry(_: With<Player>, parent: Related<ChildOf, &Health>) {}
//= fn worry(_: With<Player>, parent: Related<ChildOf, &Health, With<Player>>) {}

schedule! { Tick for Family { update: [parallel[heal, worry]] } }

fn main() {}
