//! A schema with relations and observers, for the tests of trees.

use ecs::prelude::*;
use ecs::template::{Sharing, TemplateError, Templates};
use ecs::{OnAdd, OnLink};

use crate::saves::forms::data;

data! {
    #[derive(Component)]
    #[component(was = "Life")]
    pub struct Hp(pub u32);
    #[derive(Component)]
    pub struct Edge(pub u32);
    #[derive(Component)]
    #[component(was = "Abilities")]
    pub struct Stats { pub might: u8, pub wits: u8 }
    #[derive(Component)]
    #[component(excludes(Edge))]
    pub struct Blunt;
    #[derive(Component, Eq, Hash)]
    #[component(key)]
    pub struct Title(pub String);
    #[derive(Component, Eq, Hash)]
    #[component(index)]
    pub struct Owner(pub Entity);
    #[derive(Component)]
    pub struct Guard { pub ward: Option<Entity>, pub posts: Vec<Entity> }
    #[derive(Relation, Default)]
    #[relation(data, many_to_many)]
    pub struct Owes { pub coins: u32, pub witness: Option<Entity> }
}

#[derive(Relation)]
#[relation(acyclic, cascade, was = "CarriedBy")]
pub struct HeldBy;
#[derive(Relation)]
#[relation(acyclic)]
pub struct Follows;
#[derive(Relation)]
#[relation(one_to_one)]
pub struct Rides;

/// What the observers have seen.
#[derive(Resource, Default)]
#[resource(transient)]
pub struct Seen(pub Vec<String>);

#[derive(Resource)]
#[resource(external)]
pub struct Bestiary(pub Templates<Camp>);

#[system]
fn note_hp(_: OnAdd<Hp>, hp: &Hp, mut seen: ResMut<Seen>) {
    seen.0.push(format!("{hp:?}"));
}

#[system]
fn note_edge(_: OnAdd<Edge>, edge: &Edge, mut seen: ResMut<Seen>) {
    seen.0.push(format!("{edge:?}"));
}

#[system]
fn note_held(_: OnLink<HeldBy>, mut seen: ResMut<Seen>) {
    seen.0.push("held".into());
}

/// It takes a handle while a tree is being spawned.
#[system]
fn post_sentry(_: OnAdd<Guard>, mut commands: ecs::Commands<Camp>) {
    commands.spawn(Blunt);
}

#[derive(Schema)]
#[schema(components(Hp, Edge, Stats, Blunt, Title, Owner, Guard), include(Sharing))]
#[schema(relations(HeldBy, Follows, Rides, Owes), resources(Seen, Bestiary))]
#[schema(observers(note_hp, note_edge, note_held, post_sentry))]
pub struct Camp;

pub const CAMP_JSON: &str = include_str!("camp.json");
pub const CAMP_RON: &str = include_str!("camp.ron");

/// The camp's templates, and those of one more file.
pub fn try_camp_with(file: &str, text: &str) -> Result<Templates<Camp>, TemplateError> {
    let mut templates = Templates::new();
    templates.load_bytes("camp.json", CAMP_JSON)?;
    templates.load_bytes(file, text).map(|()| templates)
}

pub fn camp_with(ron: &str) -> Templates<Camp> {
    try_camp_with("more.ron", ron).unwrap_or_else(|error| panic!("{error}"))
}

pub fn camp() -> Templates<Camp> {
    camp_with("{}")
}

pub fn instance(templates: &Templates<Camp>, name: &str) -> (World<Camp>, Entity) {
    let mut world = World::new();
    let root = world.spawn_template(templates.get(name).unwrap(), ()).unwrap();
    (world, root)
}

pub fn held(world: &World<Camp>, holder: Entity) -> Vec<Entity> {
    world.links::<HeldBy>().sources(holder).collect()
}

/// The edge of each thing that an entity holds, or 0.
pub fn edges(world: &World<Camp>, holder: Entity) -> Vec<u32> {
    held(world, holder).iter().map(|&it| world.get::<Edge>(it).map_or(0, |edge| edge.0)).collect()
}
