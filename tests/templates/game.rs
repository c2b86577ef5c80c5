//! The schema that the tests share, and short ways to load and read it.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::template::{Sharing, TemplateError, Templates};

use crate::saves::forms::data;

data! {
    #[derive(Component, Copy)]
    pub struct Position { pub x: f32, pub y: f32 }
    #[derive(Component)]
    #[component(requires(Position))]
    pub struct Speed(pub f32);
    #[derive(Component)]
    pub struct Weapon { pub damage: u32, pub range: f32, pub element: Element, pub scope: Option<Scope> }
    pub enum Element { Plain, Fire { heat: u8 }, Ice(u8) }
    pub struct Scope { pub zoom: f32, pub lens: Lens }
    pub struct Lens { pub tint: String, pub width: u8 }
    #[derive(Component)]
    #[component(track)]
    pub struct Wear(pub u32);
    #[derive(Component)]
    #[component(toggle, sparse)]
    pub struct Lamp { pub lumens: u32 }
    #[derive(Component)]
    #[component(excludes(Weapon))]
    pub struct Harmless;
    #[derive(Component, Eq, Hash)]
    #[component(key)]
    pub struct Slug(pub String);
    #[derive(Component)]
    pub struct Label(pub String);
    #[derive(Component)]
    pub struct Odd {
        pub count: u64,
        pub wide: u128,
        pub ratio: f64,
        pub maybe: Option<Option<u8>>,
        pub cells: BTreeMap<(u8, u8), u8>,
        pub owner: Entity,
    }
    #[derive(Component)]
    pub struct Stock(pub BTreeMap<String, u32>);
    #[derive(Component)]
    #[serde(transparent)]
    pub struct Nest(pub Vec<Nest>);
}

/// It comes first, so that the others' indices differ from their places among those that are saved.
#[derive(Component, Clone)]
#[component(transient)]
pub struct Cache;

#[derive(Resource)]
#[resource(external)]
pub struct Armoury(pub Templates<Game>);

#[derive(Schema)]
#[schema(
    components(
        Cache, Position, Speed, Weapon, Wear, Lamp, Harmless, Slug, Label, Odd, Stock, Nest
    ),
    resources(Armoury),
    include(Sharing)
)]
pub struct Game;

pub const ARMS_JSON: &str = include_str!("arms.json");
pub const ARMS_RON: &str = include_str!("arms.ron");

pub fn try_load(file: &str, contents: impl AsRef<[u8]>) -> Result<Templates<Game>, TemplateError> {
    let mut templates = Templates::new();
    templates.load_bytes(file, contents).map(|()| templates)
}

pub fn load(file: &str, contents: impl AsRef<[u8]>) -> Templates<Game> {
    try_load(file, contents).unwrap_or_else(|error| panic!("{error}"))
}

pub fn arms() -> Templates<Game> {
    load("arms.json", ARMS_JSON)
}

/// The component that an instance of a template starts with.
pub fn part<C: Component + Clone>(templates: &Templates<Game>, name: &str) -> Option<C>
where
    Game: ecs::Has<C>,
{
    let mut world = World::<Game>::new();
    let entity = world.spawn_template(templates.get(name).unwrap(), ()).unwrap();
    world.get::<C>(entity).map(|value| C::clone(&value))
}
