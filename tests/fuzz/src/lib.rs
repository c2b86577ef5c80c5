//! A schema with a member of every kind, and a schedule that uses each of them.

pub mod later;

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::save::{Scene, Unknown};
use ecs::template::Sharing;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(track, previous, toggle)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(key, track)]
pub struct Slug(pub String);

#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(index, sparse, toggle)]
pub struct Team(pub u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires(Position), excludes(Frozen))]
pub struct Foe(pub Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Frozen;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(version = 2, from(u8))]
pub struct Health(pub u64);

impl From<u8> for Health {
    fn from(old: u8) -> Self {
        Self(old.into())
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Loot {
    pub best: Option<Box<Item>>,
    pub prices: BTreeMap<String, f64>,
    pub marks: Vec<()>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Nothing,
    Coin(char, i128),
    Bag { holds: Vec<Item> },
}

/// A value that needs the tagged encoding.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Wand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub charges: Option<u8>,
    #[serde(flatten)]
    pub spell: Spell,
    pub cells: BTreeMap<(u8, u8), u8>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Spell {
    Rest,
    Bolt { foe: Entity, damage: u32, words: Vec<String> },
}

#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct ChildOf;

#[derive(Relation)]
#[relation(many_to_many, acyclic)]
pub struct Needs;

#[derive(Relation)]
#[relation(one_to_one)]
pub struct Rides;

#[derive(Relation, Clone, Default, Serialize, Deserialize)]
#[relation(data, track, many_to_many)]
pub struct Owes(pub u32, pub Vec<Entity>);

#[derive(Resource, Default, Clone, Serialize, Deserialize)]
pub struct Seen(pub u8);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(capacity = 8)]
pub struct Hit(pub String);

#[derive(Schema)]
#[schema(components(Position, Slug, Team, Foe, Frozen, Health, Loot, Wand))]
#[schema(relations(ChildOf, Needs, Rides, Owes), resources(Seen), events(Hit), include(Sharing))]
pub struct Game;

#[system]
fn watch(
    mut moves: Changes<Position>,
    mut names: Changes<Slug>,
    mut debts: ecs::LinkChanges<Owes>,
    mut hits: EventReader<Hit>,
    mut seen: ResMut<Seen>,
) {
    let count = moves.read().take(2).count() + names.read().count() + hits.read().take(1).count();
    let count = count + debts.read().take(1).count();
    seen.0 = seen.0.wrapping_add(count as u8);
}

#[system]
fn drift(position: &mut Position, _: Changed<Position>) {
    position.x += 1.0;
}

#[system]
fn follow(mut all: Query<&mut Position>, links: Links<ChildOf>, teams: Lookup<Team>) {
    all.propagate(links, teams.all(&Team(1)).count() as f32, |above, position| {
        position.y += above;
        position.y
    });
}

#[system]
fn fight(foe: &Foe, mut despawn: Despawn, mut spawn: Spawn<(Health, Team)>) {
    despawn.despawn(foe.0);
    spawn.spawn((Health(1), Team(1)));
}

schedule! {
    pub Tick for Game {
        #[once]
        start: [drift],
        update: [watch, #[budget(items = 1)] drift, follow],
        #[every(2)]
        late: [fight],
    }
}

/// Uses a world that a loader accepted, and panics if it is not whole.
pub fn exercise(mut world: World<Game>) {
    let mut tick = Tick::new();
    for _ in 0..3 {
        // A reader may have missed events, which is an error but no fault.
        let _ = tick.run(&mut world);
    }
    tick.record_progress(&mut world).unwrap();
    let checksum = world.checksum().unwrap();
    assert_eq!(world.clone().checksum().unwrap(), checksum);
    let again = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!(again.checksum().unwrap(), checksum);
    world.clear();
    assert!(world.links::<ChildOf>().is_empty() && world.links::<Needs>().is_empty());
    assert_eq!(world.lookup::<Team>().all(&Team(1)).count(), 0);
}

/// Merges a scene into a world with a few linked entities, and then saves and merges half of the
/// result. It panics if a refusal changes the world, or if the world is not whole afterwards.
pub fn merge_parts(scene: &Scene<Game>) {
    let mut world = World::<Game>::new();
    let stayed = [(); 3].map(|()| world.spawn(()));
    world.link::<ChildOf>(stayed[0], stayed[1]).unwrap();
    world.link::<Needs>(stayed[2], stayed[1]).unwrap();
    let before = world.checksum().unwrap();
    if world.merge_with(scene, |old| stayed.get(old.index() as usize % 4).copied()).is_err() {
        return assert_eq!(world.checksum().unwrap(), before);
    }
    let half = Vec::from_iter(world.view::<Entity>().iter().step_by(2));
    let bytes = world.to_partial_scene(half.iter().copied()).unwrap().to_bytes().unwrap();
    half.into_iter().for_each(|entity| _ = world.despawn(entity));
    world.merge_with(&Scene::from_bytes(&bytes, Unknown::Refuse).unwrap(), Some).unwrap();
    exercise(world);
}
