//! Filters: conditions on an entity that lend nothing.

use core::fmt;
use core::marker::PhantomData;

use super::component::{Component, Toggleable};
use super::matcher::{AnyOf, ComponentMatcher, Matcher};
use super::schema::{Has, Members};
use super::storage::Storage;
use super::term::{DataIn, QueryData, Row};
use crate::meta::{ABSENT, Access, DISABLED, ENABLED, Mode};

/// A condition on entities: [`With`], [`Without`], [`Disabled`], [`Added`], [`Changed`],
/// [`Linked`], [`Unlinked`], [`Or`], or a tuple of filters, all of which must hold.
///
/// Name a combination with a type alias; an impl of your own gives no usable filter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    label = "not a filter",
    note = "a filter is `With<C>`, `Without<C>`, `Disabled<C>`, `Added<C>`, `Changed<C>`, `Or<(..)>` or a tuple of filters",
    note = "several terms go in a tuple: `Query<(&A, &B)>`"
)]
pub trait QueryFilter {
    #[doc(hidden)]
    type Matcher: Matcher;
}

/// A [`QueryFilter`] whose components are all in the schema `S`.
///
/// # Safety
///
/// Not for implementing outside this crate. `ACCESS` describes exactly what `MATCHER` matches.
pub unsafe trait FilterIn<S>: QueryFilter {
    #[doc(hidden)]
    const ACCESS: &'static Access;
    #[doc(hidden)]
    const MATCHER: Self::Matcher;
}

macro_rules! filter_types {
    ($($(#[$doc:meta])* $name:ident<$inner:ident>)*) => {$(
        $(#[$doc])*
        pub struct $name<$inner>(PhantomData<fn() -> $inner>);

        impl<$inner> $name<$inner> {
            /// A value to pass when a test calls a system as a plain function.
            pub const fn new() -> Self {
                Self(PhantomData)
            }
        }

        impl<$inner> Clone for $name<$inner> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$inner> Copy for $name<$inner> {}

        impl<$inner> Default for $name<$inner> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$inner> fmt::Debug for $name<$inner> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($name), core::any::type_name::<$inner>())
            }
        }
    )*};
}

filter_types! {
    /// Matches the entities that have `C`, enabled.
    With<C>
    /// Matches the entities that lack `C`, or have it disabled.
    Without<C>
    /// Matches the entities that have `C`, disabled.
    Disabled<C>
    /// Matches the entities that any filter in the tuple `T` matches.
    Or<T>
    /// In a system, matches the entities that gained the tracked `C` since its last run. One
    /// that was disabled during that run is passed over; `Changed` sees it once it is enabled.
    Added<C>
    /// In a system, matches the entities whose tracked `C` was added, written or enabled since
    /// its last run. Its own writes don't count.
    Changed<C>
    /// Matches the entities that are the source of a link of the relation `R`.
    Linked<R>
    /// Matches the entities that are the source of no link of `R`: the roots of a hierarchy.
    Unlinked<R>
}

macro_rules! component_filters {
    ($($name:ident<$bound:ident>: $states:expr;)*) => {$(
        impl<C: $bound> QueryFilter for $name<C> {
            type Matcher = ComponentMatcher<C::Presence, { $states }>;
        }

        // SAFETY: both name the same states, and the index that `Has` vouches for.
        unsafe impl<C: $bound, S: Has<C>> FilterIn<S> for $name<C> {
            const ACCESS: &'static Access = &{
                // Type inference can name a relation's stand-in, which no entity ever holds.
                assert!(C::ROLE.linking().is_none(), "filter on a relation with `Linked` or `Unlinked`");
                Access::Component { member: S::MEMBER, states: $states, mode: Mode::Test }
            };
            const MATCHER: Self::Matcher = ComponentMatcher::new(S::INDEX);
        }
    )*};
}

component_filters! {
    With<Component>: ENABLED;
    Without<Component>: ABSENT | DISABLED;
    Disabled<Toggleable>: DISABLED;
}

macro_rules! tuples {
    ($($filter:ident $at:tt)*) => {
        impl<$($filter: QueryFilter),*> QueryFilter for ($($filter,)*) {
            type Matcher = ($($filter::Matcher,)*);
        }

        // SAFETY: both need all of the filters.
        unsafe impl<S: Members, $($filter: FilterIn<S>),*> FilterIn<S> for ($($filter,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($filter::ACCESS),*]);
            const MATCHER: Self::Matcher = ($($filter::MATCHER,)*);
        }

        impl<$($filter: QueryFilter),*> QueryFilter for Or<($($filter,)*)> {
            type Matcher = AnyOf<($($filter::Matcher,)*)>;
        }

        // SAFETY: both need any of the filters.
        unsafe impl<S: Members, $($filter: FilterIn<S>),*> FilterIn<S> for Or<($($filter,)*)> {
            const ACCESS: &'static Access = &Access::Any(&[$($filter::ACCESS),*]);
            const MATCHER: Self::Matcher = AnyOf(($($filter::MATCHER,)*));
        }
    };
}

for_each_tuple!(tuples);

/// A filter as a term that gives nothing, so that one loop serves for both.
pub struct Only<F>(PhantomData<F>);

// SAFETY: it borrows nothing.
unsafe impl<F: QueryFilter> QueryData for Only<F> {
    type Item<'a> = ();
    type Arg<'a> = ();
    type Matcher = F::Matcher;
    type Cursor = ();
    type Held = ();
    const SPLIT: bool = false;

    #[inline(always)]
    fn cursor(_: F::Matcher, _: &Storage, _: usize) {}

    #[inline(always)]
    unsafe fn item<'a>((): (), _: Row<'_>) -> Self::Item<'a> {}

    #[inline(always)]
    unsafe fn hold((): &(), _: &Row<'_>) {}

    #[inline(always)]
    unsafe fn lend((): &mut (), _: &Row<'_>, _: u64, (): &mut ()) {}
}

// SAFETY: it is the filter's own description.
unsafe impl<F: FilterIn<S>, S> DataIn<S> for Only<F> {
    const ACCESS: &'static Access = F::ACCESS;
    const MATCHER: F::Matcher = F::MATCHER;
}
