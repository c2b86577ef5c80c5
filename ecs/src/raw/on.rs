//! The parameters that make a system an observer, and say why it runs.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::component::{Component, Relation};
use super::context::FetchContext;
use super::events::{Events, HasEvent};
use super::matcher::SealedMatcher;
use super::observer::{Occurrence, Triggered};
use super::param::{Direct, ParamIn, SystemParam};
use super::schema::{Has, HasRelation, HasResource};
use crate::entity::Entity;
use crate::events::Targeted;
use crate::meta::{Access, Moment};

/// The first parameter of an observer that runs just after an entity gains `C`, enabled or not.
///
/// The observer's terms and filters are for that entity, and it runs only if the entity matches them.
///
/// ```
/// use ecs::{OnAdd, prelude::*};
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Resource, Default)] struct Total(i32);
///
/// #[system]
/// fn enlist(_: OnAdd<Health>, health: &Health, mut total: ResMut<Total>) {
///     total.0 += health.0;
/// }
///
/// #[derive(Schema)]
/// #[schema(components(Health), resources(Total), observers(enlist))]
/// struct Game;
///
/// let mut world = World::<Game>::new();
/// world.spawn(Health(9));
/// assert_eq!(world.resource::<Total>().0, 9);
/// ```
#[doc(alias = "Observer")]
pub struct OnAdd<C>(Entity, PhantomData<fn() -> C>);

/// The first parameter of an observer that runs just after an insertion has replaced an entity's `C`.
/// A write in place is no replacement: see [`Changed`](crate::Changed) for those.
pub struct OnReplace<'a, C>(Entity, &'a C);

/// The first parameter of an observer that runs just before an entity loses `C`, by a removal or a
/// despawn. The value is still there to read.
pub struct OnRemove<C>(Entity, bool, PhantomData<fn() -> C>);

/// The first parameter of an observer that runs just after a link of `R` is made. The observer's terms
/// and filters are for the link's source.
pub struct OnLink<R>(Entity, Entity, PhantomData<fn() -> R>);

/// As [`OnLink`], just before a link is cut or replaced, or one of its ends is despawned.
pub struct OnUnlink<R>(Entity, Entity, bool, PhantomData<fn() -> R>);

/// The first parameter of an observer that runs when the event `E` is [triggered](crate::World::trigger).
/// It derefs to the event, and later observers see what it changes.
pub struct On<'a, E>(Entity, &'a mut Triggered<E>);

impl<C> OnAdd<C> {
    /// The entity that has gained the component.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

impl<'a, C> OnReplace<'a, C> {
    /// The entity whose component was replaced.
    pub fn entity(&self) -> Entity {
        self.0
    }

    /// The value that was replaced.
    pub fn previous(&self) -> &'a C {
        self.1
    }
}

impl<C> OnRemove<C> {
    /// The entity that is about to lose the component.
    pub fn entity(&self) -> Entity {
        self.0
    }

    /// Whether the entity is being despawned, so that a command for it would be skipped.
    pub fn is_despawn(&self) -> bool {
        self.1
    }
}

impl<R> OnLink<R> {
    /// The link's source.
    pub fn source(&self) -> Entity {
        self.0
    }

    /// The link's target.
    pub fn target(&self) -> Entity {
        self.1
    }
}

impl<R> OnUnlink<R> {
    /// The link's source.
    pub fn source(&self) -> Entity {
        self.0
    }

    /// The link's target.
    pub fn target(&self) -> Entity {
        self.1
    }

    /// Whether the link goes because one of its ends is being despawned, or both.
    pub fn is_despawn(&self) -> bool {
        self.2
    }
}

impl<E> On<'_, E> {
    /// The entity that the event has reached: its target, or an ancestor of that.
    pub fn entity(&self) -> Entity {
        self.0
    }

    /// Keeps the event from bubbling any further. The other observers still run for this entity.
    pub fn stop(&mut self) {
        self.1.is_stopped = true;
    }
}

impl<E> Deref for On<'_, E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.1.event
    }
}

impl<E> DerefMut for On<'_, E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.1.event
    }
}

macro_rules! parameters {
    ($(
        $name:ident<$($lifetime:lifetime,)? $member:ident: $bound:ident> where S: $has:ident,
        $moment:ident of $info:expr, |$occurrence:ident| $fetched:expr;
    )*) => {$(
        impl<$($lifetime,)? $member: $bound> SystemParam for $name<$($lifetime,)? $member> {
            type Item<'a> = parameters!(@item $name $member 'a $($lifetime)?);
            type Data = ();
            type Kind = Direct;
            type Input = Occurrence;
            type State = Option<Occurrence>;

            #[inline(always)]
            fn set_input(state: &mut Option<Occurrence>, occurrence: Occurrence) {
                *state = Some(occurrence);
            }
        }

        // SAFETY: the parameter borrows nothing from the world.
        unsafe impl<$($lifetime,)? $member: $bound, S: $has<$member>> ParamIn<S, Direct> for $name<$($lifetime,)? $member> {
            const ACCESS: &'static Access = &Access::Observes(Moment::$moment, $info);
            const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

            #[inline(always)]
            unsafe fn fetch<'a>(state: &'a mut Option<Occurrence>, _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                let $occurrence = state.take().expect("only its world runs an observer");
                $fetched
            }
        }

        impl<$($lifetime,)? $member> fmt::Debug for $name<$($lifetime,)? $member> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish_non_exhaustive()
            }
        }
    )*};
    (@item $name:ident $member:ident $a:lifetime) => { $name<$member> };
    (@item $name:ident $member:ident $a:lifetime $lifetime:lifetime) => { $name<$a, $member> };
}

parameters! {
    OnAdd<C: Component> where S: Has, Add of S::MEMBER, |occurrence| OnAdd(occurrence.entity, PhantomData);
    OnReplace<'x, C: Component> where S: Has, Replace of S::MEMBER, |occurrence| {
        // SAFETY: the occurrence is of this moment and member, so it has a `C` that is shared for the call.
        OnReplace(occurrence.entity, unsafe { &*occurrence.value.cast() })
    };
    OnRemove<C: Component> where S: Has, Remove of S::MEMBER, |occurrence| {
        OnRemove(occurrence.entity, occurrence.is_despawn, PhantomData)
    };
    OnLink<R: Relation> where S: HasRelation, Link of S::MEMBER, |occurrence| {
        OnLink(occurrence.entity, occurrence.target, PhantomData)
    };
    OnUnlink<R: Relation> where S: HasRelation, Unlink of S::MEMBER, |occurrence| {
        OnUnlink(occurrence.entity, occurrence.target, occurrence.is_despawn, PhantomData)
    };
    On<'x, E: Targeted> where S: HasEvent, Trigger of <S as HasResource<Events<E>>>::MEMBER, |occurrence| {
        // SAFETY: the occurrence is of this moment and member, so it has a `Triggered<E>` that is lent for
        // the call. It was taken from the state, so this is the only borrow.
        On(occurrence.entity, unsafe { &mut *occurrence.value.cast() })
    };
}
