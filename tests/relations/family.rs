//! The world that most topics share.

use ecs::prelude::*;

#[derive(Relation)]
#[relation(acyclic, cascade)]
pub struct ChildOf;
#[derive(Relation)]
pub struct Targets;
#[derive(Relation)]
#[relation(one_to_one)]
pub struct Wields;
#[derive(Relation)]
#[relation(many_to_many, acyclic)]
pub struct Needs;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Offset(pub i32, pub i32);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Position(pub i32, pub i32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(track)]
pub struct Health(pub i32);
#[derive(Component)]
#[component(toggle)]
pub struct Lit;
#[derive(Component)]
#[component(sparse, requires(Health))]
pub struct Poisoned(pub i32);
#[derive(Component, Debug, PartialEq, Eq, Hash)]
#[component(key)]
pub struct Slug(pub &'static str);
#[derive(Component, Debug, PartialEq, Eq, Hash)]
#[component(index)]
pub struct Team(pub u32);
#[derive(Resource, Default)]
pub struct Seen(pub Vec<Entity>);
#[derive(Event, Debug, PartialEq)]
#[event(capacity = 2)]
pub struct Shout(pub i32);

#[derive(Schema)]
#[schema(components(Offset, Position, Health, Lit, Poisoned, Slug, Team))]
#[schema(relations(ChildOf, Targets, Wields, Needs), resources(Seen), events(Shout))]
pub struct Family;

/// A world with `N` entities that have no components.
pub fn crowd<const N: usize>() -> (World<Family>, [Entity; N]) {
    let mut world = World::new();
    let entities = [(); N].map(|()| world.spawn(()));
    (world, entities)
}

pub fn children(world: &World<Family>, parent: Entity) -> Vec<Entity> {
    world.links::<ChildOf>().sources(parent).collect()
}

pub fn take_seen(world: &mut World<Family>) -> Vec<Entity> {
    std::mem::take(&mut world.resource_mut::<Seen>().0)
}

#[system]
pub fn place(mut parts: Query<(&Offset, &mut Position)>, links: Links<ChildOf>) {
    parts.propagate(links, Position(0, 0), |parent, (offset, position)| {
        *position = Position(parent.0 + offset.0, parent.1 + offset.1);
        *position
    });
}
