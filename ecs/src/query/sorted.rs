//! A query's entities, in the order of a key.

use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::raw::{Query, QueryData, QueryFilter, Viewable};

impl<'w, Q: QueryData, F: QueryFilter> Query<'w, Q, F> {
    /// As [`iter`](Self::iter), from the lowest key up: for the order of drawing.
    ///
    /// The key is found once for each entity, and can be a float; a NaN comes last. Entities with
    /// equal keys keep their order.
    pub fn sorted_by_key<'q, K: PartialOrd>(
        &'q self,
        key: impl FnMut(&Q::View<'w, 'q>) -> K,
    ) -> impl DoubleEndedIterator<Item = Q::View<'w, 'q>> + ExactSizeIterator
    where
        Q: Viewable,
    {
        sorted(self.iter(), key)
    }

    /// As [`sorted_by_key`](Self::sorted_by_key), for writing.
    pub fn sorted_by_key_mut<'q, K: PartialOrd>(
        &'q mut self,
        key: impl FnMut(&Q::Item<'q>) -> K,
    ) -> impl DoubleEndedIterator<Item = Q::Item<'q>> + ExactSizeIterator {
        sorted(self.iter_mut(), key)
    }
}

fn sorted<T, K: PartialOrd>(
    items: impl Iterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
    // A key that isn't comparable with itself is dropped, which leaves a total order.
    let mut keyed = |item| (Some(key(&item)).filter(|key| key.partial_cmp(key).is_some()), item);
    let mut items: Vec<_> = items.map(&mut keyed).collect();
    items.sort_by(|(one, _), (other, _)| match (one, other) {
        (Some(one), Some(other)) => one.partial_cmp(other).unwrap_or(Ordering::Equal),
        _ => one.is_none().cmp(&other.is_none()),
    });
    items.into_iter().map(|(_, item)| item)
}
