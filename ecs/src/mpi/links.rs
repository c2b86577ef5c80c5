//! A relation's links, with the relation's type erased.

use alloc::vec::Vec;

use crate::save::Value;
use crate::{Entity, HasRelation, Relation, Schema, World};

type LinkFn<S> = fn(&mut World<S>, Entity, Entity) -> Result<(), crate::Error>;
type RecordFn<S> = fn(&World<S>, Entity, Entity) -> Result<Option<Value<S>>, crate::Error>;

/// What an exchange does with one relation.
pub struct ErasedRelation<S: Schema> {
    /// Whether a source goes wherever its target does.
    pub carries: bool,
    pub sources: fn(&World<S>, Entity) -> Vec<Entity>,
    pub targets: fn(&World<S>, Entity) -> Vec<Entity>,
    pub record: RecordFn<S>,
    pub link: LinkFn<S>,
    pub unlink: LinkFn<S>,
}

impl<S: Schema> ErasedRelation<S> {
    pub fn of<R: Relation>(carries: bool) -> Self
    where
        S: HasRelation<R>,
    {
        Self {
            carries,
            sources: |world, target| world.links::<R>().sources(target).collect(),
            targets: |world, source| world.links::<R>().targets(source).collect(),
            record: World::record_link::<R>,
            link: World::link::<R>,
            unlink: World::unlink::<R>,
        }
    }
}

/// Whether the entity follows the target of a carried link, and so ignores the partition.
pub fn is_carried<S: Schema>(
    relations: &[ErasedRelation<S>],
    world: &World<S>,
    entity: Entity,
) -> bool {
    relations
        .iter()
        .any(|relation| relation.carries && !(relation.targets)(world, entity).is_empty())
}
