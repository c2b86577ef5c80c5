//! A small game with every kind of member, some of which lack serde or `Debug`.

use std::collections::HashMap;

use ecs::OnRemove;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(track)]
pub struct Health(pub i32);

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key)]
pub struct Name(pub String);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(toggle, requires(Health))]
pub struct Shield {
    pub charge: u8,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(sparse)]
pub struct Poisoned {
    pub by: Option<Entity>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Purse {
    pub id: u128,
    pub coins: HashMap<String, u64>,
}

/// JSON can't hold a map with such keys.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Visits(pub HashMap<(u8, u8), u8>);

#[derive(Component, Clone, Debug)]
pub struct Mood {
    pub anger: u8,
}

#[derive(Component, Clone)]
pub struct Secret(pub u8);

#[derive(Component, Clone, Debug)]
#[component(transient)]
pub struct Sprite(pub u8);

#[derive(Relation, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[relation(data, acyclic, cascade)]
pub struct HeldBy {
    pub count: u32,
}

#[derive(Relation)]
#[relation(many_to_many)]
pub struct Likes;

#[derive(Relation, Clone, Debug, Default)]
#[relation(data)]
pub struct Joint {
    #[expect(dead_code, reason = "it is only printed")]
    pub length: u8,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(track)]
pub struct Score {
    pub points: u64,
    pub removals: u32,
}

#[derive(Resource, Clone, Debug, Default)]
pub struct Weather {
    pub rain: bool,
}

#[derive(Resource, Debug)]
#[resource(external)]
pub struct Window(pub u32);

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Alarm(pub u32);

#[derive(Event, Clone, Debug)]
pub struct Shout(#[expect(dead_code, reason = "it is only printed")] pub &'static str);

#[derive(Schema)]
#[schema(
    components(Position, Health, Name, Shield, Poisoned, Purse, Visits, Mood, Secret, Sprite),
    relations(HeldBy, Likes, Joint),
    resources(Score, Weather, Window),
    events(Alarm, Shout),
    observers(count_removal)
)]
pub struct Game;

#[system]
fn count_removal(_: OnRemove<Health>, mut score: ResMut<Score>) {
    score.removals += 1;
}

#[system]
fn walk(at: &mut Position) {
    at.x += 1.0;
}

#[system]
fn drift(at: &mut Position, time: Time) {
    at.y += time.delta_secs();
}

#[system]
fn poison(health: &mut Health, _: With<Poisoned>) {
    health.0 -= 3;
}

#[system]
fn heal(health: &mut Health) {
    health.0 += 1;
}

/// The second command is always skipped.
#[system]
fn reap(me: Entity, health: &Health, mut despawn: Despawn) {
    if health.0 <= 0 {
        despawn.despawn(me);
        despawn.despawn(me);
    }
}

schedule! { pub Tick for Game { update: [walk, drift, poison, heal, reap] } }

pub const ORIGIN: Position = Position { x: 0.0, y: 0.0 };

/// A world with the hero `0v1`, who holds the arrows `1v1`.
pub fn world() -> (World<Game>, Entity, Entity) {
    let mut world = World::new();
    let hero =
        world.try_spawn((Name("hero".into()), ORIGIN, Health(10), Shield { charge: 3 })).unwrap();
    let arrows = world.spawn((Mood { anger: 1 }, Secret(7)));
    world.link_with(arrows, hero, HeldBy { count: 12 }).unwrap();
    (world, hero, arrows)
}
