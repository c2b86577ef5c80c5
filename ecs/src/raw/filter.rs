//! Filters: conditions on an entity that borrow none of its components.

use core::fmt;
use core::marker::PhantomData;

use super::component::{Component, Presence, Relation, Toggleable, Tracked};
use super::matcher::{AnyOf, Block, ComponentMatcher, Matcher, SealedMatcher};
use super::schema::{Has, HasRelation, Members};
use super::storage::Storage;
use super::term::{DataIn, QueryData, Row, fetch_as_item};
use crate::collections::End;
use crate::entity::Location;
use crate::meta::{ABSENT, Access, DISABLED, ENABLED, Mode};
use crate::progress::Journal;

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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter for the schema `{S}`",
    label = "not a filter",
    note = "test a component with `With<C>` or `Without<C>`, and a relation with `Linked<R>` or `Unlinked<R>`",
    note = "if it is a type parameter, add the bound `{Self}: ecs::FilterIn<{S}>`"
)]
pub unsafe trait FilterIn<S>: QueryFilter {
    #[doc(hidden)]
    const ACCESS: &'static Access;
    #[doc(hidden)]
    const MATCHER: SealedMatcher<Self::Matcher>;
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

        always_copy!($name<$inner>);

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

        // SAFETY: the access and the matcher name the same states, and the index that `Has` vouches for.
        unsafe impl<C: $bound, S: Has<C>> FilterIn<S> for $name<C> {
            const ACCESS: &'static Access = &{
                // Type inference can name a relation's stand-in, which no entity ever holds.
                assert!(C::ROLE.linking().is_none(), "filter on a relation with `Linked` or `Unlinked`");
                Access::Component { member: S::MEMBER, states: $states, mode: Mode::Test }
            };
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(ComponentMatcher::new(S::INDEX));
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

        // SAFETY: the access and the matcher both need all of the filters.
        unsafe impl<S: Members, $($filter: FilterIn<S>),*> FilterIn<S> for ($($filter,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($filter::ACCESS),*]);
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(($($filter::MATCHER.0,)*));
        }

        impl<$($filter: QueryFilter),*> QueryFilter for Or<($($filter,)*)> {
            type Matcher = AnyOf<($($filter::Matcher,)*)>;
        }

        // SAFETY: the access and the matcher both need any of the filters.
        unsafe impl<S: Members, $($filter: FilterIn<S>),*> FilterIn<S> for Or<($($filter,)*)> {
            const ACCESS: &'static Access = &Access::Any(&[$($filter::ACCESS),*]);
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(AnyOf(($($filter::MATCHER.0,)*)));
        }
    };
}

for_each_tuple!(tuples);

/// A filter as a term that gives nothing, so that one loop serves for both.
pub struct Only<F>(PhantomData<F>);

// SAFETY: the term borrows nothing.
unsafe impl<F: QueryFilter> QueryData for Only<F> {
    type Item<'a> = ();
    type Matcher = F::Matcher;
    type Cursor = ();
    fetch_as_item!(());
    const SPLIT: bool = false;

    #[inline(always)]
    fn cursor(_: F::Matcher, _: &Storage, _: usize) {}

    #[inline(always)]
    unsafe fn item<'a>((): (), _: Row<'_>) -> Self::Item<'a> {}
}

// SAFETY: the access and the matcher are the filter's own.
unsafe impl<F: FilterIn<S>, S> DataIn<S> for Only<F> {
    const ACCESS: &'static Access = F::ACCESS;
    const MATCHER: SealedMatcher<F::Matcher> = F::MATCHER;
}

/// Matches where a component is enabled, and in the running system's list of changes.
#[derive(Clone, Copy)]
pub struct ChangeMatcher<P, const ADDED: bool>(ComponentMatcher<P, ENABLED>);

impl<P: Presence, const ADDED: bool> ChangeMatcher<P, ADDED> {
    #[inline]
    fn journal(self, storage: &Storage) -> &Journal {
        // SAFETY: `check_query` refuses this filter outside a system. A journal is written only before
        // and after a watcher runs, and the plan runs no two watchers of a component at once.
        unsafe { &*self.0.store(storage).tracker().journal.get() }
    }

    #[inline]
    fn list(self, storage: &Storage) -> &[u32] {
        let journal = self.journal(storage);
        if ADDED { &journal.added } else { &journal.changed }
    }

    #[inline]
    fn is_fresh(self, storage: &Storage, index: u32) -> bool {
        let journal = self.journal(storage);
        let stamps = journal.stamps(index);
        journal.since < if ADDED { stamps.added } else { stamps.changed }
    }
}

impl<P: Presence, const ADDED: bool> Matcher for ChangeMatcher<P, ADDED> {
    const BY_ROW: bool = true;
    const DRIVEN: bool = true;
    const WATCHES: bool = true;
    const TESTS: usize = 2;

    #[inline]
    fn tables(self, storage: &Storage, word: usize) -> u64 {
        if self.list(storage).is_empty() { 0 } else { self.0.tables(storage, word) }
    }

    fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
        block.select(|at| self.is_fresh(storage, at.index)) & self.0.rows(storage, block)
    }

    #[inline]
    fn matches(self, storage: &Storage, at: Location) -> bool {
        self.is_fresh(storage, at.index) && self.0.matches(storage, at)
    }

    #[inline]
    fn driver(self, storage: &Storage) -> Option<&[u32]> {
        Some(self.list(storage))
    }

    #[inline]
    fn all_watched(self, storage: &Storage) -> Option<&[u32]> {
        Some(&self.journal(storage).all_watched)
    }
}

macro_rules! filters {
    ($($filter:ident: $added:literal;)*) => {$(
        impl<C: Tracked> QueryFilter for $filter<C> {
            type Matcher = ChangeMatcher<C::Presence, $added>;
        }

        // SAFETY: the matcher needs `C` enabled, as the access says, and the access declares the journal.
        unsafe impl<C: Tracked, S: Has<C>> FilterIn<S> for $filter<C> {
            const ACCESS: &'static Access =
                &Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Watch };
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(ChangeMatcher(ComponentMatcher::new(S::INDEX)));
        }
    )*};
}

filters! {
    Added: true;
    Changed: false;
}

/// Matches the sources of the relation with this index, or all other entities.
#[derive(Clone, Copy)]
pub struct LinkMatcher<const WANTED: bool>(usize);

impl<const WANTED: bool> Matcher for LinkMatcher<WANTED> {
    const BY_ROW: bool = true;
    const TESTS: usize = 2;

    #[inline]
    fn tables(self, storage: &Storage, _: usize) -> u64 {
        if WANTED && storage.links(self.0).len() == 0 { 0 } else { u64::MAX }
    }

    #[inline]
    fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
        let sources = storage.links(self.0).sources_among(block.entities);
        if WANTED { sources } else { !sources }
    }

    #[inline]
    fn matches(self, storage: &Storage, at: Location) -> bool {
        storage.links(self.0).ring(End::Source, at.index).is_empty() != WANTED
    }
}

macro_rules! filters {
    ($($filter:ident: $wanted:literal, $states:expr;)*) => {$(
        impl<R: Relation> QueryFilter for $filter<R> {
            type Matcher = LinkMatcher<$wanted>;
        }

        // SAFETY: to the checks, a relation is enabled on exactly its sources.
        unsafe impl<R: Relation, S: HasRelation<R>> FilterIn<S> for $filter<R> {
            const ACCESS: &'static Access =
                &Access::Component { member: S::MEMBER, states: $states, mode: Mode::Test };
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(LinkMatcher(S::INDEX));
        }
    )*};
}

filters! {
    Linked: true, ENABLED;
    Unlinked: false, ABSENT;
}
