//! The parameter that makes, cuts and reorders links.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::marker::PhantomData;

use super::commands::{CommandQueue, CommandSender, commands};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    Custom, CustomParam, HasRelation, LinkData, Members, Permit, Relation, Schema, SentValue,
    StagedItems, SystemParam, World, termless,
};

/// A parameter that makes, cuts and reorders links of the relation `R`.
pub struct Link<'a, R>(CommandSender<'a, LinkCommand<R>>, PhantomData<fn(R)>);

/// What to do with the links of a source, or for `Reorder`, of a target.
pub enum LinkCommand<R> {
    To(Entity),
    With(Entity, SentValue<R>),
    At(Entity, u32),
    /// The source is next in the list of the `Reorder` that follows. A list within a command would
    /// make every command larger, and give it something to drop.
    Listed,
    Reorder,
    NotTo(Entity),
    ToNone,
}

impl<R: Relation> Link<'_, R> {
    /// Queues a [`World::link`].
    #[inline(always)]
    pub fn link(&mut self, source: Entity, target: Entity) {
        self.0.send(source, LinkCommand::To(target));
    }

    /// Queues a [`World::link_with`].
    #[inline(always)]
    pub fn link_with(&mut self, source: Entity, target: Entity, value: R)
    where
        R: LinkData,
    {
        self.0.send(source, LinkCommand::With(target, SentValue::new(value)));
    }

    /// Queues a [`World::link_at`].
    #[inline(always)]
    pub fn link_at(&mut self, source: Entity, target: Entity, position: usize) {
        self.0.send(source, LinkCommand::At(target, position.try_into().unwrap_or(u32::MAX)));
    }

    /// Queues a [`World::reorder_sources`].
    pub fn reorder_sources(&mut self, target: Entity, sources: &[Entity]) {
        sources.iter().for_each(|&source| self.0.send(source, LinkCommand::Listed));
        self.0.send(target, LinkCommand::Reorder);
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
        payload: LinkCommand<R>,
        access: Access::Link(S::MEMBER),
        extra: |_| PhantomData,
        apply: carry_out(),
    }
}

/// Carries out a run of commands. Those of one call are consecutive, so they are in one run.
#[inline(always)]
fn carry_out<S: Schema + HasRelation<R>, R: Relation>()
-> impl Fn(&mut World<S>, Entity, LinkCommand<R>) -> Result<(), Error> {
    let listed = RefCell::new(Vec::new());
    move |world, entity, change| match change {
        LinkCommand::To(target) => world.link::<R>(entity, target),
        LinkCommand::With(target, value) if R::LINKING.data => {
            world.add_link_with::<R>([entity, target], value.into_data())
        }
        LinkCommand::With(..) => unreachable!("only a relation with data has `link_with`"),
        LinkCommand::At(target, position) => world.link_at::<R>(entity, target, position as usize),
        LinkCommand::Listed => {
            listed.borrow_mut().push(entity);
            Ok(())
        }
        LinkCommand::Reorder => {
            let outcome = world.reorder_sources::<R>(entity, &listed.borrow());
            listed.borrow_mut().clear();
            outcome
        }
        LinkCommand::NotTo(target) => world.unlink::<R>(entity, target),
        LinkCommand::ToNone => world.unlink_all::<R>(entity),
    }
}
