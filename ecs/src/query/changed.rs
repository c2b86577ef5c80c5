//! The filters for entities whose component is new or was written.

#![allow(unsafe_code)]

use super::matcher::{Block, Holding};
use super::{Added, Changed, FilterIn, Matcher, QueryFilter};
use crate::check::{Access, ENABLED, Mode};
use crate::entity::Place;
use crate::schema::Has;
use crate::storage::{Journal, Presence, Storage, Tracked};

/// Matches where a component is enabled, and in the running system's list of changes.
#[derive(Clone, Copy)]
pub struct Fresh<P, const ADDED: bool>(Holding<P, ENABLED>);

impl<P: Presence, const ADDED: bool> Fresh<P, ADDED> {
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

impl<P: Presence, const ADDED: bool> Matcher for Fresh<P, ADDED> {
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
    fn matches(self, storage: &Storage, at: Place) -> bool {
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
            type Matcher = Fresh<C::Presence, $added>;
        }

        // SAFETY: it matches only where `C` is enabled, and declares the journal that it reads.
        unsafe impl<C: Tracked, S: Has<C>> FilterIn<S> for $filter<C> {
            const ACCESS: &'static Access =
                &Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Watch };
            const MATCHER: Self::Matcher = Fresh(Holding::new(S::INDEX));
        }
    )*};
}

filters! {
    Added: true;
    Changed: false;
}
