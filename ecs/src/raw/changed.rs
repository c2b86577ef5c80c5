//! The filters for entities whose component is new or was written.

use super::component::{Presence, Tracked};
use super::filter::{Added, Changed, FilterIn, QueryFilter};
use super::matcher::{Block, ComponentMatcher, Matcher};
use super::schema::Has;
use super::storage::Storage;
use crate::entity::Location;
use crate::meta::{Access, ENABLED, Mode};
use crate::progress::Journal;

/// Matches where a component is enabled, and in the running system's list of changes.
#[derive(Clone, Copy)]
pub struct ChangeMatcher<P, const ADDED: bool>(ComponentMatcher<P, ENABLED>);

impl<P: Presence, const ADDED: bool> ChangeMatcher<P, ADDED> {
    #[inline]
    fn journal(self, storage: &Storage) -> &Journal {
        // SAFETY: only a system can have this filter, and the journal is written only before
        // and after a watcher runs, while no other does.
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

        // SAFETY: it matches only where `C` is enabled, and declares the journal that it reads.
        unsafe impl<C: Tracked, S: Has<C>> FilterIn<S> for $filter<C> {
            const ACCESS: &'static Access =
                &Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Watch };
            const MATCHER: Self::Matcher = ChangeMatcher(ComponentMatcher::new(S::INDEX));
        }
    )*};
}

filters! {
    Added: true;
    Changed: false;
}
