//! The filters on whether an entity has a link.

use super::component::Relation;
use super::filter::{FilterIn, Linked, QueryFilter, Unlinked};
use super::matcher::{Block, Matcher};
use super::schema::HasRelation;
use super::storage::Storage;
use crate::collections::End;
use crate::entity::Location;
use crate::meta::{ABSENT, Access, ENABLED, Mode};

/// Matches the sources of the relation with this index, or all other entities.
#[derive(Clone, Copy)]
pub struct LinkMatcher<const WANTED: bool>(usize);

impl<const WANTED: bool> Matcher for LinkMatcher<WANTED> {
    const BY_ROW: bool = true;
    const DRIVEN: bool = false;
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
            const MATCHER: Self::Matcher = LinkMatcher(S::INDEX);
        }
    )*};
}

filters! {
    Linked: true, ENABLED;
    Unlinked: false, ABSENT;
}
