//! The term that says whether an entity passes a filter.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::filter::{FilterIn, Only, QueryFilter};
use super::matcher::SealedMatcher;
use super::storage::Storage;
use super::term::{
    DataIn, ItemField, QueryData, ReadOnly, Row, Viewable, fetch_as_item, read_only_term,
};
use crate::meta::Access;

/// A term that says whether the entity passes the filter `F`. It matches every entity, borrows no
/// component, and derefs to `bool`.
///
/// `Satisfies<With<C>>` says whether the entity has `C`. In a system, `Satisfies<Changed<C>>` says
/// whether its `C` has changed since the system's last run.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::Satisfies;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Armoured;
///
/// #[system]
/// fn burn(health: &mut Health, armoured: Satisfies<With<Armoured>>) {
///     health.0 -= if *armoured { 1 } else { 5 };
/// }
/// ```
pub struct Satisfies<F>(bool, PhantomData<fn() -> F>);

impl<F> Satisfies<F> {
    /// A value to pass when a test calls a system as a plain function.
    pub const fn new(passes: bool) -> Self {
        Self(passes, PhantomData)
    }
}

always_copy!(Satisfies<F>);

impl<F> Deref for Satisfies<F> {
    type Target = bool;

    #[inline(always)]
    fn deref(&self) -> &bool {
        &self.0
    }
}

impl<F> PartialEq for Satisfies<F> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<F> Eq for Satisfies<F> {}

impl<F> fmt::Debug for Satisfies<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

// SAFETY: the term is `Option<Only<F>>` with another item, and borrows nothing.
unsafe impl<F: QueryFilter> QueryData for Satisfies<F> {
    type Item<'a> = Self;
    type Matcher = <Option<Only<F>> as QueryData>::Matcher;
    type Cursor = <Option<Only<F>> as QueryData>::Cursor;
    fetch_as_item!(Self);
    const SPLIT: bool = false;

    #[inline(always)]
    fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor {
        <Option<Only<F>>>::cursor(matcher, storage, table)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        // SAFETY: the optional term has this term's cursor, matcher and access, and so its contract.
        Self::new(unsafe { <Option<Only<F>>>::item(cursor, row) }.is_some())
    }
}

// SAFETY: the access and the matcher are those of the optional term.
unsafe impl<F: FilterIn<S>, S> DataIn<S> for Satisfies<F> {
    const ACCESS: &'static Access = <Option<Only<F>> as DataIn<S>>::ACCESS;
    const MATCHER: SealedMatcher<Self::Matcher> = <Option<Only<F>> as DataIn<S>>::MATCHER;
}

read_only_term!([F: QueryFilter] Satisfies<F>, Self);
crate::__term_as_parameter!([F: QueryFilter,] Satisfies<F> where []);
