//! A query's entities, two at a time.

use alloc::vec::Vec;

use super::filter::QueryFilter;
use super::query::Query;
use super::storage::Storage;
use super::sweep::{for_each_match, visit_one};
use super::term::{QueryData, Row, Viewable};
use crate::entity::Location;

impl<'w, Q: QueryData, F: QueryFilter> Query<'w, Q, F> {
    fn places(&self) -> Vec<Location> {
        let (storage, mut places) = (&self.core.storage, Vec::new());
        for_each_match(storage, self.matcher(), &mut |index| {
            places.push(storage.slots.place(index))
        });
        places
    }

    /// Reads each two entities once, with the earlier one first.
    pub fn pairs<'q>(&'q self) -> impl Iterator<Item = (Q::View<'w, 'q>, Q::View<'w, 'q>)>
    where
        Q: Viewable,
    {
        let (storage, (matcher, _), places) = (&self.core.storage, self.matcher(), self.places());
        let count = places.len();
        let view = move |position: usize| {
            let at = places[position];
            // SAFETY: the row matches, and the query is borrowed for `'q`.
            unsafe { Q::view(Q::cursor(matcher, storage, at.table), Row::at(storage, at)) }
        };
        (0..count)
            .flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
            .map(move |(first, second)| (view(first), view(second)))
    }

    /// Calls `f` once for each two entities, with the earlier one first: for collisions, and
    /// forces that act on both.
    pub fn for_each_pair(&mut self, mut f: impl FnMut(Q::Arg<'_>, Q::Arg<'_>)) {
        let (storage, (matcher, _), places) = (&self.core.storage, self.matcher(), self.places());
        for (position, &first) in places.iter().enumerate() {
            for &second in &places[position + 1..] {
                // SAFETY: both match and they are distinct, and the query is borrowed mutably.
                unsafe { visit_two::<Q>(storage, matcher, [first, second], &mut f) };
            }
        }
    }
}

/// # Safety
///
/// As for [`visit_one`], for each of two different entities.
#[inline(always)]
unsafe fn visit_two<Q: QueryData>(
    storage: &Storage,
    matcher: Q::Matcher,
    [first, second]: [Location; 2],
    visit: &mut impl FnMut(Q::Arg<'_>, Q::Arg<'_>),
) {
    // SAFETY: the caller's promise.
    unsafe {
        visit_one::<Q, _>(storage, matcher, first, |one| {
            visit_one::<Q, _>(storage, matcher, second, |other| visit(one, other));
        });
    }
}
