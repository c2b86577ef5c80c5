//! The schema after some of its types have changed with no migration.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::save::{SaveError, Scene};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
#[component(toggle, was = "Position")]
pub struct Place {
    y: f32,
    #[serde(default)]
    z: f32,
    x: f32,
}

#[derive(Component, Serialize, Deserialize)]
pub struct Loot {
    #[serde(alias = "prices")]
    costs: BTreeMap<String, f64>,
    best: Option<Box<Item>>,
}

#[derive(Serialize, Deserialize)]
pub enum Item {
    #[serde(alias = "Bag")]
    Sack {
        holds: Vec<Item>,
    },
    Gem(u8),
    Coin(char, i128),
    Nothing,
}

#[derive(Component, Serialize, Deserialize)]
pub struct Wand {
    cells: BTreeMap<(u8, u8), u8>,
    #[serde(flatten)]
    spell: Spell,
    charges: Option<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Spell {
    Bolt {
        damage: u32,
        foe: Entity,
    },
    #[serde(alias = "Rest")]
    Sleep,
}

#[derive(Schema)]
#[schema(components(Place, Loot, Wand))]
pub struct Later;

/// Panics if a scene that was accepted gives a world that can't be saved and loaded again.
pub fn exercise(scene: Result<Scene<Later>, SaveError>) {
    let Ok(Ok(world)) = scene.as_ref().map(World::from_scene) else { return };
    let again = World::<Later>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!(again.checksum().unwrap(), world.checksum().unwrap());
}
