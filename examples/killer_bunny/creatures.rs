//! Components, and the bundles that make creatures of them.

use ecs::prelude::*;

#[derive(Component)]
pub struct Name(pub &'static str);

#[derive(Component, Clone, Copy)]
pub struct Position {
    /// The distance out to sea. The land is below zero.
    pub x: i32,
    pub height: i32,
}

impl Position {
    pub fn is_at_sea(&self) -> bool {
        self.x >= 0
    }
}

#[derive(Component, Default)]
pub struct Falls {
    pub speed: i32,
}

#[derive(Component)]
pub struct Age(pub u32);

#[derive(Component)]
pub struct Health(pub u32);

#[derive(Component)]
pub struct Sight {
    pub range: i32,
}

#[derive(Component)]
pub struct Hops {
    pub length: i32,
}

#[derive(Component)]
pub struct Swims {
    pub speed: i32,
}

#[derive(Component)]
pub struct Kills;

/// Sparse, because it comes and goes: adding it moves none of the creature's other data.
#[derive(Component)]
#[component(sparse, requires(Health))]
pub struct Poisoned {
    pub days: u32,
}

#[derive(Component)]
#[component(sparse)]
pub struct Blinded;

#[derive(Bundle)]
pub struct Animal {
    name: Name,
    position: Position,
    falls: Falls,
    age: Age,
    health: Health,
    sight: Sight,
}

impl Animal {
    fn new(name: &'static str, x: i32) -> Self {
        Self {
            name: Name(name),
            position: Position { x, height: 0 },
            falls: Falls::default(),
            age: Age(0),
            health: Health(10),
            sight: Sight { range: 2 },
        }
    }
}

#[derive(Bundle)]
pub struct Bunny(Animal, Hops);

impl Bunny {
    pub fn new(name: &'static str, x: i32) -> Self {
        Self(Animal::new(name, x), Hops { length: 1 })
    }
}

#[derive(Bundle)]
pub struct Whale(Animal, Swims);

impl Whale {
    pub fn new(name: &'static str, x: i32) -> Self {
        Self(Animal::new(name, x), Swims { speed: 1 })
    }
}

#[derive(Bundle)]
pub struct KillerWhale(Animal, Swims, Kills);

impl KillerWhale {
    pub fn new(name: &'static str, x: i32) -> Self {
        Self(Animal::new(name, x), Swims { speed: 2 }, Kills)
    }
}

#[derive(Bundle)]
pub struct KillerBunny(Animal, Hops, Kills);

impl KillerBunny {
    pub fn new(name: &'static str, x: i32) -> Self {
        Self(Animal::new(name, x), Hops { length: 3 }, Kills)
    }
}
