//! An older version doesn't convert to this one
#![allow(unused)]
include!("../game.rs");

#[derive(serde::Serialize, serde::Deserialize)]
struct OldFuel(u8);

#[derive(Component)]
#[component(version = 2, from(OldFuel))]
struct Fuel(f32);

impl From<u8> for Fuel { fn from(old: u8) -> Self { Self(old.into()) } }
//= impl From<OldFuel> for Fuel { fn from(old: OldFuel) -> Self { Self(old.0.into()) } }

fn main() {}
