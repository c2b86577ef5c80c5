//! Copies of a query's items, which borrow nothing.

use core::iter::Map;

use crate::entity::Entity;
use crate::raw::{
    AnyState, Component, Iter, IterMut, Mut, QueryData, QueryFilter, Ref, Related, Satisfies,
    Toggleable, Viewable,
};

/// A query's item that can be turned into plain values: a guard gives a clone of its component, a
/// [`Satisfies`] gives a `bool`, and an `Option` or a tuple gives what its parts do.
///
/// A query's iterators do that for each item in [`cloned`](Iter::cloned) and [`copied`](Iter::copied).
/// After an adapter, write `.map(IntoOwned::into_owned)`. A derived item can implement this trait too.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Clone, Copy, Debug, PartialEq)]
/// struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # let mut world = World::<Game>::new();
///
/// let bunny = world.spawn(Health(9));
/// let before: Vec<_> = world.view::<(Entity, &Health)>().iter().copied().collect();
/// world.clear();
/// assert_eq!(before, [(bunny, Health(9))]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no owned form",
    note = "each component in it must be `Clone`, and a derived item must implement `ecs::IntoOwned`"
)]
pub trait IntoOwned {
    /// The plain values.
    type Owned;

    /// Clones each component of the item.
    fn into_owned(self) -> Self::Owned;
}

macro_rules! guards {
    ($($guard:ident: $bound:ident),*) => {$(
        impl<C: $bound + Clone> IntoOwned for $guard<'_, C> {
            type Owned = C;

            #[inline]
            fn into_owned(self) -> C {
                C::clone(&self)
            }
        }
    )*};
}

guards!(Ref: Component, Mut: Component, AnyState: Toggleable);

impl IntoOwned for Entity {
    type Owned = Self;

    #[inline]
    fn into_owned(self) -> Self {
        self
    }
}

impl<F> IntoOwned for Satisfies<F> {
    type Owned = bool;

    #[inline]
    fn into_owned(self) -> bool {
        *self
    }
}

impl<'a, R, Q: QueryData<Item<'a>: IntoOwned>, F> IntoOwned for Related<'a, R, Q, F> {
    type Owned = <Q::Item<'a> as IntoOwned>::Owned;

    #[inline]
    fn into_owned(self) -> Self::Owned {
        self.into_inner().into_owned()
    }
}

impl<T: IntoOwned> IntoOwned for Option<T> {
    type Owned = Option<T::Owned>;

    #[inline]
    fn into_owned(self) -> Self::Owned {
        self.map(T::into_owned)
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(clippy::unused_unit)]
        impl<$($part: IntoOwned),*> IntoOwned for ($($part,)*) {
            type Owned = ($($part::Owned,)*);

            #[inline]
            fn into_owned(self) -> Self::Owned {
                ($(self.$at.into_owned(),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

// These hide the methods of `Iterator`, which are only for items that are references.
macro_rules! iterators {
    ($($name:ident<$($lifetime:lifetime),*>: $bound:ident, $item:ty;)*) => {$(
        impl<$($lifetime,)* Q: $bound, F: QueryFilter> $name<$($lifetime,)* Q, F> {
            /// Gives each item with [clones in place of its guards](IntoOwned).
            #[inline]
            pub fn cloned<T>(self) -> Map<Self, impl Fn($item) -> T + Copy>
            where
                $item: IntoOwned<Owned = T>,
            {
                self.map(IntoOwned::into_owned)
            }

            /// As [`cloned`](Self::cloned), for components that are `Copy`.
            #[inline]
            pub fn copied<T: Copy>(self) -> Map<Self, impl Fn($item) -> T + Copy>
            where
                $item: IntoOwned<Owned = T>,
            {
                self.cloned()
            }
        }
    )*};
}

iterators! {
    Iter<'w, 'q>: Viewable, Q::View<'w, 'q>;
    IterMut<'q>: QueryData, Q::Item<'q>;
}
