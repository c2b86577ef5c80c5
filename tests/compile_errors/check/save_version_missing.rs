//! `from` without `version`
#![allow(unused)]
include!("../game.rs");

#[derive(serde::Serialize, serde::Deserialize)]
struct OldFuel(u8);

impl From<OldFuel> for Fuel {
    fn from(old: OldFuel) -> Self { Self(old.0.into()) }
}

#[derive(Component)]
#[component(from(OldFuel))]
//= #[component(version = 2, from(OldFuel))]
struct Fuel(f32);

fn main() {}
