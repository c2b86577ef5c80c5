//! The parameter that makes and cuts links.

use core::fmt;
use core::marker::PhantomData;

use super::commands::{CommandQueue, CommandSender, commands};
use crate::entity::Entity;
use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    Custom, CustomParam, HasRelation, Members, Permit, Relation, Schema, StagedItems, SystemParam,
    World, termless,
};

/// A parameter that makes and cuts links of the relation `R`.
pub struct Link<'a, R>(CommandSender<'a, LinkCommand>, PhantomData<fn(R)>);

/// What to do with the links of a source.
pub enum LinkCommand {
    To(Entity),
    NotTo(Entity),
    ToNone,
}

impl<R: Relation> Link<'_, R> {
    /// Queues a [`World::link`].
    #[inline(always)]
    pub fn link(&mut self, source: Entity, target: Entity) {
        self.0.send(source, LinkCommand::To(target));
    }

    /// Queues a [`World::unlink`].
    #[inline(always)]
    pub fn unlink(&mut self, source: Entity, target: Entity) {
        self.0.send(source, LinkCommand::NotTo(target));
    }

    /// Queues a [`World::unlink_all`].
    #[inline(always)]
    pub fn unlink_all(&mut self, source: Entity) {
        self.0.send(source, LinkCommand::ToNone);
    }
}

commands! {
    Link<R: Relation> where [S: HasRelation<R>] {
        payload: LinkCommand,
        access: Access::Link(S::MEMBER),
        extra: |_| PhantomData,
        apply: |world, source, change| match change {
            LinkCommand::To(target) => world.link::<R>(source, target),
            LinkCommand::NotTo(target) => world.unlink::<R>(source, target),
            LinkCommand::ToNone => world.unlink_all::<R>(source),
        },
    }
}
