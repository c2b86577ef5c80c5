//! Iterators over a query's entities, in the same order as `for_each`.

use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::filter::QueryFilter;
use super::matcher::{MatchedTables, Matcher};
use super::runs::Loop;
use super::term::{QueryData, Row, Viewable};
use super::world::Core;
use crate::entity::Location;

/// The matcher of a query's terms and filters together.
pub(super) type Both<Q, F> = (<Q as QueryData>::Matcher, <F as QueryFilter>::Matcher);

/// Yields each matching row once.
pub(super) struct Rows<'w, Q: QueryData, F: QueryFilter> {
    pub tables: MatchedTables<'w, Both<Q, F>>,
    pub table: usize,
    pub cursor: Q::Cursor,
    /// The current table's entities, or the members of the set that drives the query.
    pub candidates: &'w [u32],
    pub next: usize,
    /// Whether the world's settings choose the tuned kernel.
    pub tuned: bool,
    /// Whether the tables stay as they are until each run of these rows has been dropped. A run
    /// then marks its tracked components all at once.
    pub defers_marks: bool,
}

// SAFETY: a cursor only points at components, which are `Send + Sync`.
unsafe impl<Q: QueryData, F: QueryFilter> Send for Rows<'_, Q, F> {}
// SAFETY: as above.
unsafe impl<Q: QueryData, F: QueryFilter> Sync for Rows<'_, Q, F> {}

impl<'w, Q: QueryData, F: QueryFilter> Rows<'w, Q, F> {
    #[inline(always)]
    pub fn new(core: &'w Core, matcher: Both<Q, F>, defers_marks: bool) -> Self {
        let storage = &core.storage;
        Self {
            tables: MatchedTables::new(storage, matcher),
            table: 0,
            cursor: Q::cursor(matcher.0, storage, 0),
            candidates: matcher.driver(storage).unwrap_or_default(),
            next: 0,
            tuned: core.settings.tuned(),
            defers_marks,
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<(Q::Cursor, Row<'w>)> {
        let (storage, matcher) = (self.tables.storage, self.tables.matcher);
        loop {
            let Some(&index) = self.candidates.get(self.next) else {
                if const { Both::<Q, F>::DRIVEN } {
                    return None;
                }
                (self.table, self.candidates) = self.tables.next()?;
                (self.cursor, self.next) = (Q::cursor(matcher.0, storage, self.table), 0);
                continue;
            };
            let mut at = Location { index, table: self.table, row: self.next };
            self.next += 1;
            if const { Both::<Q, F>::DRIVEN } {
                at = storage.slots.place(index);
                self.cursor = Q::cursor(matcher.0, storage, at.table);
            }
            if const { !Both::<Q, F>::BY_ROW } || matcher.matches(storage, at) {
                return Some((self.cursor, Row::at(storage, at)));
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let mut left = self.candidates.len() - self.next;
        if !Both::<Q, F>::DRIVEN {
            left += self.tables.map(|(_, entities)| entities.len()).sum::<usize>();
        }
        (if Both::<Q, F>::BY_ROW { 0 } else { left }, Some(left))
    }
}

/// The iterator of [`Query::iter`](super::Query::iter).
#[must_use = "iterators are lazy"]
pub struct Iter<'w, 'q, Q: Viewable, F: QueryFilter = ()>(
    pub(super) Rows<'w, Q, F>,
    pub(super) PhantomData<&'q ()>,
);

/// The iterator of [`Query::iter_mut`](super::Query::iter_mut).
#[must_use = "iterators are lazy"]
pub struct IterMut<'q, Q: QueryData, F: QueryFilter = ()>(pub(super) Rows<'q, Q, F>);

impl<'w, 'q, Q: Viewable, F: QueryFilter> Iterator for Iter<'w, 'q, Q, F> {
    type Item = Q::View<'w, 'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (cursor, row) = self.0.next()?;
        // SAFETY: the row matches, and the query is borrowed for `'q`.
        Some(unsafe { Q::view(cursor, row) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    #[inline]
    fn fold<A, G: FnMut(A, Self::Item) -> A>(self, init: A, f: G) -> A {
        Loop(self).runs().fold(init, f)
    }
}

impl<'q, Q: QueryData, F: QueryFilter> Iterator for IterMut<'q, Q, F> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (cursor, row) = self.0.next()?;
        // SAFETY: the row matches and comes only once, and the query is ours for `'q`.
        Some(unsafe { Q::item(cursor, row) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    #[inline]
    fn fold<A, G: FnMut(A, Self::Item) -> A>(self, init: A, f: G) -> A {
        Loop(self).runs().fold(init, f)
    }
}

impl<Q: Viewable, F: QueryFilter> FusedIterator for Iter<'_, '_, Q, F> {}
impl<Q: QueryData, F: QueryFilter> FusedIterator for IterMut<'_, Q, F> {}

impl<Q: Viewable, F: QueryFilter> Clone for Iter<'_, '_, Q, F> {
    fn clone(&self) -> Self {
        Self(Rows { ..self.0 }, PhantomData)
    }
}

impl<Q: Viewable, F: QueryFilter> fmt::Debug for Iter<'_, '_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}

impl<Q: QueryData, F: QueryFilter> fmt::Debug for IterMut<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IterMut").finish_non_exhaustive()
    }
}
