//! A schema with a member of every kind.

use std::fmt;

use ecs::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
}
#[derive(Component, Clone, Debug, PartialEq)]
#[component(toggle)]
pub struct Notes(pub Vec<String>);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse, toggle)]
pub struct Hunger(pub i64);
#[derive(Component, Clone, Debug)]
#[component(track, name = "zoo.mood")]
pub enum Mood {
    Calm,
    Mood(#[allow(dead_code, reason = "only the views read it")] u8),
}
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(key)]
pub struct Tag(pub u32);
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(index)]
pub struct Pen(pub u32);
#[derive(Component, Clone, Debug)]
#[component(toggle)]
pub struct Awake;
/// It has no `Debug`.
#[derive(Component, Clone)]
pub struct Secret(pub u8);
#[derive(Component, Clone, Debug)]
pub struct Likes<T: Send + Sync + 'static>(pub T);
/// It prints its text as it is, and fails if there is none.
#[derive(Component, Clone)]
pub struct Raw(pub String);
#[derive(Relation)]
#[relation(acyclic)]
pub struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
pub struct Knows;

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { Err(fmt::Error) } else { f.write_str(&self.0) }
    }
}

#[derive(Schema)]
#[schema(components(Spot, Notes, Hunger, Mood, Tag, Pen, Awake, Secret, Raw))]
#[schema(components(Likes<u8>, Likes<Option<String>>), relations(ChildOf, Knows))]
pub struct Zoo;
