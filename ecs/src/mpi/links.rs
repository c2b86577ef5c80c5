//! A relation's links, with its type erased.

use alloc::vec::Vec;

use crate::{Entity, HasRelation, Relation, Schema, World};

type Change<S> = fn(&mut World<S>, Entity, Entity) -> Result<(), crate::Error>;

/// What an exchange does with one relation.
pub struct Tie<S: Schema> {
    /// Whether a source goes wherever its target does.
    pub carries: bool,
    pub sources: fn(&World<S>, Entity) -> Vec<Entity>,
    pub targets: fn(&World<S>, Entity) -> Vec<Entity>,
    pub link: Change<S>,
    pub unlink: Change<S>,
}

impl<S: Schema> Tie<S> {
    pub fn of<R: Relation>(carries: bool) -> Self
    where
        S: HasRelation<R>,
    {
        Self {
            carries,
            sources: |world, target| world.links::<R>().sources(target).collect(),
            targets: |world, source| world.links::<R>().targets(source).collect(),
            link: World::link::<R>,
            unlink: World::unlink::<R>,
        }
    }
}

/// Whether another entity decides where this one goes.
pub fn is_carried<S: Schema>(ties: &[Tie<S>], world: &World<S>, entity: Entity) -> bool {
    ties.iter().any(|tie| tie.carries && !(tie.targets)(world, entity).is_empty())
}
