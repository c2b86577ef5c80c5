//! A query's entities, two at a time.

use alloc::vec::Vec;

use crate::raw::{Query, QueryData, QueryFilter, RowVisitor, Viewable};

impl<'w, Q: QueryData, F: QueryFilter> Query<'w, Q, F> {
    /// Reads each two entities once, with the earlier one first.
    pub fn pairs<'q>(&'q self) -> impl Iterator<Item = (Q::View<'w, 'q>, Q::View<'w, 'q>)>
    where
        Q: Viewable,
    {
        let (matches, mut entities) = (self.matches(), Vec::new());
        matches.for_each(&mut |index| entities.push(matches.slots().handle(index)));
        let count = entities.len();
        let view = move |position: usize| self.get(entities[position]).expect("the entity matches");
        (0..count)
            .flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
            .map(move |(first, second)| (view(first), view(second)))
    }

    /// Calls `f` once for each two entities, with the earlier one first: for collisions, and
    /// forces that act on both.
    pub fn for_each_pair(&mut self, mut f: impl FnMut(Q::Arg<'_>, Q::Arg<'_>)) {
        let (matches, mut located) = (self.matches(), Vec::new());
        matches.for_each(&mut |index| located.push(matches.locate(index)));
        let mut rows = RowVisitor::new(self);
        for (position, &first) in located.iter().enumerate() {
            for &second in &located[position + 1..] {
                rows.visit_two([first, second], &mut f);
            }
        }
    }
}
