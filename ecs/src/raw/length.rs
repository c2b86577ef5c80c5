//! The length of a query that matches whole tables.

use super::component::Stored;
use super::filter::QueryFilter;
use super::iter::{Both, Iter, IterMut};
use super::matcher::{AnyOf, ComponentMatcher, Matcher, OptionalMatcher};
use super::query::Query;
use super::term::{QueryData, Viewable};

/// A matcher that isn't `BY_ROW`, as a bound.
pub trait ByTable: Matcher {}

impl<const STATES: u8> ByTable for ComponentMatcher<Stored<false, false>, STATES> {}
impl<M: Matcher> ByTable for OptionalMatcher<M> {}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        impl<$($part: ByTable),*> ByTable for ($($part,)*) {}
        impl<$($part: ByTable),*> ByTable for AnyOf<($($part,)*)> {}
    };
}

for_each_tuple!(tuples);

/// A [`Query`] that knows its length without testing each entity. It has [`len`](Query::len), and
/// its iterators are [`ExactSizeIterator`]s.
///
/// Any query does, unless it tests a sparse or a toggled component, a change or a link. Tests inside
/// an `Option` or a [`Satisfies`](crate::Satisfies) don't count.
#[diagnostic::on_unimplemented(
    message = "this query has to test each entity, so its length isn't known",
    label = "needs a query with no sparse or toggled component, change or link",
    note = "call `count()`"
)]
pub trait KnownLen {}

#[diagnostic::do_not_recommend]
impl<Q: QueryData, F: QueryFilter> KnownLen for Query<'_, Q, F> where Both<Q, F>: ByTable {}

impl<Q: QueryData, F: QueryFilter> Query<'_, Q, F> {
    /// The number of entities that match, as a sum of the lengths of tables. Any other query has
    /// [`count`](Self::count).
    pub fn len(&self) -> usize
    where
        Self: KnownLen,
    {
        self.count()
    }
}

impl<'w, Q: Viewable, F: QueryFilter> ExactSizeIterator for Iter<'w, '_, Q, F> where
    Query<'w, Q, F>: KnownLen
{
}

impl<'q, Q: QueryData, F: QueryFilter> ExactSizeIterator for IterMut<'q, Q, F> where
    Query<'q, Q, F>: KnownLen
{
}
