//! Events that go straight to the observers of an entity, and bubble up from it.

use super::component::{Acyclic, Linkage, SingleTarget};
use super::events::{Events, HasEvent};
use super::observer::{Occurrence, Triggered};
use super::schema::{HasRelation, HasResource, Schema};
use super::world::World;
use crate::error::Error;
use crate::events::Targeted;
use crate::meta::{Diagnostic, Moment, any, emit_error};

impl<S: Schema> World<S> {
    /// Runs the observers of an event on its target, and then, if the event has `bubble`, on each
    /// ancestor in turn until an observer stops it. It returns the event as they have left it.
    ///
    /// The event goes to no queue, so no `EventReader` sees it. It doesn't compile unless the schema
    /// lists an observer of the event.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    pub fn trigger<E: TargetedIn<S>>(&mut self, event: E) -> Result<E, Error> {
        const { emit_error(&check_trigger::<S, E>()) };
        self.run_observers_of(event)
    }

    pub(crate) fn run_observers_of<E: TargetedIn<S>>(&mut self, event: E) -> Result<E, Error> {
        let entity = event.target();
        self.core
            .storage
            .slots
            .find(entity)
            .ok_or(Error::NoSuchEntity { entity, component: None })?;
        let (mut triggered, mut next) = (Triggered { event, is_stopped: false }, Some(entity));
        self.observed(|world| {
            while let Some(entity) = next.filter(|_| !triggered.is_stopped) {
                let occurrence =
                    Occurrence { value: (&raw mut triggered).cast(), ..Occurrence::of(entity) };
                // SAFETY: the value is a `Triggered<E>`, and `TargetedIn` vouches for the index of `E`.
                unsafe {
                    world.notify(entity, |_, _, moment, event| {
                        ((moment, event) == (Moment::Trigger, E::INDEX)).then_some(occurrence)
                    });
                }
                let storage = &world.core.storage;
                let parent = E::BUBBLES_BY
                    .and_then(|relation| storage.links(relation).target(entity.index()));
                next = parent.map(|parent| storage.slots.handle(parent));
            }
        });
        Ok(triggered.event)
    }
}

pub const fn check_trigger<S: Schema, E: TargetedIn<S>>() -> Option<Diagnostic> {
    if any!(module in S::OBSERVERS => any!(it in module => matches!(it.moment, Moment::Trigger) && it.member == E::INDEX))
    {
        return None;
    }
    Some(Diagnostic::format(
        "the schema `{}` lists no observer of `{}`; add a system that takes `On<{}>` to `observers(..)`, or `send` the event",
        &[S::LISTING.name, E::NAME.written, E::NAME.written],
    ))
}

/// A [`Targeted`] event that the schema `S` lists, with the relation that it bubbles up.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
pub unsafe trait TargetedIn<S>: Targeted {
    #[doc(hidden)]
    const INDEX: usize;
    #[doc(hidden)]
    const BUBBLES_BY: Option<usize>;
}

// SAFETY: the index is the one that `HasResource` vouches for.
unsafe impl<S: HasEvent<E>, E: Targeted<Bubble: BubbleIn<S>>> TargetedIn<S> for E {
    const INDEX: usize = <S as HasResource<Events<E>>>::MEMBER.index();
    const BUBBLES_BY: Option<usize> = E::Bubble::RELATION;
}

/// What an event bubbles up: a hierarchy, or `()` for nothing.
pub trait BubbleIn<S> {
    const RELATION: Option<usize>;
}

impl<S> BubbleIn<S> for () {
    const RELATION: Option<usize> = None;
}

impl<R: Acyclic + SingleTarget, S: HasRelation<R>> BubbleIn<S> for Linkage<R> {
    const RELATION: Option<usize> = Some(S::INDEX);
}
