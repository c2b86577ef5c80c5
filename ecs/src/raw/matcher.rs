//! Which tables, and which rows of them, a query matches.
//!
//! Each component keeps a bit for every table that has it, so matching is bit arithmetic
//! over 64 tables at a time. There is no cache to keep up to date or to tie to one world.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::component::Presence;
use super::storage::Storage;
use super::store::Store;
use crate::collections::{BLOCK, set_bits};
use crate::entity::{Location, Slots};
use crate::meta::{ABSENT, Access, DISABLED, ENABLED};

/// The rows of one block of a table.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(super) table: usize,
    pub(super) number: usize,
    pub(super) entities: &'a [u32],
}

impl<'a> Block<'a> {
    /// The block of a table that starts with the row `start`.
    ///
    /// # Safety
    ///
    /// `start` is a row of `entities`.
    #[inline(always)]
    pub(super) unsafe fn at(table: usize, entities: &'a [u32], start: usize) -> Self {
        let len = if entities.len() - start < BLOCK { entities.len() - start } else { BLOCK };
        // SAFETY: `start` is within the slice, so `len` isn't zero, and `start + len` is at most its length.
        let entities = unsafe {
            core::hint::assert_unchecked(len != 0);
            core::slice::from_raw_parts(entities.as_ptr().add(start), len)
        };
        Self { table, number: start / BLOCK, entities }
    }

    /// A bit for each row that is in use.
    #[inline]
    pub fn occupied(&self) -> u64 {
        u64::MAX >> (BLOCK - self.entities.len())
    }

    /// A bit for each row that `matches`.
    #[inline]
    pub fn select(&self, matches: impl Fn(Location) -> bool) -> u64 {
        self.entities.iter().enumerate().rfold(0, |bits, (lane, &index)| {
            let at = Location { index, table: self.table, row: self.number * BLOCK + lane };
            bits << 1 | u64::from(matches(at))
        })
    }
}

/// A condition on entities, holding the indices of the components that it tests.
pub trait Matcher: Copy + Send + Sync + 'static {
    /// Whether rows of one table can differ, because of a sparse or a toggled component.
    const BY_ROW: bool;
    /// Whether the matcher needs a sparse component or a change, so that a list has all the candidates.
    const DRIVEN: bool = false;
    /// Whether the matcher accepts only entities with a change.
    const WATCHES: bool = false;
    /// How many tests the matcher makes: one for a component's presence, one for its enabled bit.
    const TESTS: usize;

    /// Which of the 64 tables from `64 * word` can have a match. Exact unless `BY_ROW`.
    fn tables(self, storage: &Storage, word: usize) -> u64;

    /// Which rows of a block match. Bits past the last row mean nothing.
    fn rows(self, storage: &Storage, block: Block<'_>) -> u64;

    fn matches(self, storage: &Storage, at: Location) -> bool;

    /// For a matcher that `WATCHES`, the entities with a change that the running system looks for.
    #[inline(always)]
    fn all_watched(self, _: &Storage) -> Option<&[u32]> {
        None
    }

    /// The shortest list that has every entity that can match.
    #[inline(always)]
    fn driver(self, _: &Storage) -> Option<&[u32]> {
        None
    }
}

/// A matcher for one schema. Only `raw` can take it out, since a matcher trusts its storage to be of
/// that schema.
#[derive(Clone, Copy)]
pub struct SealedMatcher<M>(pub(super) M);

impl SealedMatcher<()> {
    /// The matcher of a parameter with no terms or filters.
    pub const NONE: Self = Self(());
}

/// Matches where a component is in one of `STATES`.
#[derive(Clone, Copy)]
pub struct ComponentMatcher<P, const STATES: u8> {
    pub(super) index: usize,
    presence: PhantomData<P>,
}

impl<P: Presence, const STATES: u8> ComponentMatcher<P, STATES> {
    pub(super) const fn new(index: usize) -> Self {
        Self { index, presence: PhantomData }
    }

    /// All ones if `state` is wanted.
    const fn wants(state: u8) -> u64 {
        if STATES & state != 0 { u64::MAX } else { 0 }
    }

    #[inline(always)]
    pub(super) fn store(self, storage: &Storage) -> &Store {
        // SAFETY: the index is from `Has`, for one schema. `raw` unseals a matcher only to use it on a
        // world of that schema.
        unsafe { storage.stores.get_unchecked(self.index) }
    }
}

impl<P: Presence, const STATES: u8> Matcher for ComponentMatcher<P, STATES> {
    const BY_ROW: bool = P::SPARSE || P::TOGGLE;
    const DRIVEN: bool = P::SPARSE && STATES & ABSENT == 0;
    const TESTS: usize = 1 + P::TOGGLE as usize;

    #[inline]
    fn tables(self, storage: &Storage, word: usize) -> u64 {
        if P::SPARSE {
            return u64::MAX;
        }
        let present = self.store(storage).tables(word);
        let wanted = if P::TOGGLE { ENABLED | DISABLED } else { ENABLED };
        present & Self::wants(wanted) | !present & Self::wants(ABSENT)
    }

    #[inline]
    fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
        let store = self.store(storage);
        if P::SPARSE {
            if store.sparse.members().is_empty() {
                return Self::wants(ABSENT);
            }
            if P::TOGGLE {
                return block.select(|at| self.matches(storage, at));
            }
            let members = store.sparse.members_among(block.entities);
            return members & Self::wants(ENABLED) | !members & Self::wants(ABSENT);
        }
        if store.column(block.table).is_null() {
            return Self::wants(ABSENT);
        }
        let enabled =
            if P::TOGGLE { store.enabled_bits(block.table, block.number) } else { u64::MAX };
        enabled & Self::wants(ENABLED) | !enabled & Self::wants(DISABLED)
    }

    #[inline]
    fn matches(self, storage: &Storage, at: Location) -> bool {
        let store = self.store(storage);
        let state = match store.find(P::SPARSE, at) {
            None => ABSENT,
            Some((table, row)) if P::TOGGLE && !store.is_enabled(table, row) => DISABLED,
            Some(_) => ENABLED,
        };
        STATES & state != 0
    }

    #[inline(always)]
    fn driver(self, storage: &Storage) -> Option<&[u32]> {
        if Self::DRIVEN { Some(self.store(storage).sparse.members()) } else { None }
    }
}

/// Matches everything, and carries the matcher of an optional term.
#[derive(Clone, Copy)]
pub struct OptionalMatcher<M>(pub(super) M);

impl<M: Matcher> Matcher for OptionalMatcher<M> {
    const BY_ROW: bool = false;
    const TESTS: usize = M::TESTS;

    #[inline(always)]
    fn tables(self, _: &Storage, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn rows(self, _: &Storage, _: Block<'_>) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn matches(self, _: &Storage, _: Location) -> bool {
        true
    }
}

/// Matches where any member of a tuple does. A plain tuple matches where all do.
#[derive(Clone, Copy)]
pub struct AnyOf<T>(pub(super) T);

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables)]
        impl<$($part: Matcher),*> Matcher for ($($part,)*) {
            const BY_ROW: bool = false $(|| $part::BY_ROW)*;
            const DRIVEN: bool = false $(|| $part::DRIVEN)*;
            const WATCHES: bool = false $(|| $part::WATCHES)*;
            const TESTS: usize = 0 $(+ $part::TESTS)*;

            #[inline]
            fn tables(self, storage: &Storage, word: usize) -> u64 {
                u64::MAX $(& self.$at.tables(storage, word))*
            }

            #[inline]
            fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
                u64::MAX $(& self.$at.rows(storage, block))*
            }

            #[inline]
            fn matches(self, storage: &Storage, at: Location) -> bool {
                true $(&& self.$at.matches(storage, at))*
            }

            #[inline]
            fn all_watched(self, storage: &Storage) -> Option<&[u32]> {
                None $(.or(self.$at.all_watched(storage)))*
            }

            #[inline]
            fn driver(self, storage: &Storage) -> Option<&[u32]> {
                let smallest = None;
                $(let smallest = smaller(smallest, self.$at.driver(storage));)*
                smallest
            }
        }

        #[allow(unused_variables)]
        impl<$($part: Matcher),*> Matcher for AnyOf<($($part,)*)> {
            const BY_ROW: bool = false $(|| $part::BY_ROW)*;
            const DRIVEN: bool = Self::WATCHES;
            const WATCHES: bool = Self::BY_ROW $(&& $part::WATCHES)*;
            const TESTS: usize = 0 $(+ $part::TESTS)*;

            #[inline]
            fn tables(self, storage: &Storage, word: usize) -> u64 {
                0 $(| self.0.$at.tables(storage, word))*
            }

            #[inline]
            fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
                0 $(| self.0.$at.rows(storage, block))*
            }

            #[inline]
            fn matches(self, storage: &Storage, at: Location) -> bool {
                false $(|| self.0.$at.matches(storage, at))*
            }

            #[inline]
            fn all_watched(self, storage: &Storage) -> Option<&[u32]> {
                if Self::WATCHES { self.0.all_watched(storage) } else { None }
            }

            #[inline]
            fn driver(self, storage: &Storage) -> Option<&[u32]> {
                self.all_watched(storage)
            }
        }
    };
}

for_each_tuple!(tuples);

#[inline]
fn smaller<'a>(one: Option<&'a [u32]>, other: Option<&'a [u32]>) -> Option<&'a [u32]> {
    match (one, other) {
        (Some(a), Some(b)) if b.len() < a.len() => other,
        _ => one.or(other),
    }
}

/// The tables that may have a match, in order, each with its entities.
#[derive(Clone, Copy)]
pub struct MatchedTables<'w, M> {
    pub(super) storage: &'w Storage,
    pub(super) matcher: M,
    next_word: usize,
    /// The matching tables of the word before `next_word`, less the tables already yielded.
    pending: u64,
}

impl<'w, M: Matcher> MatchedTables<'w, M> {
    #[inline]
    pub fn new(storage: &'w Storage, matcher: M) -> Self {
        Self { storage, matcher, next_word: 0, pending: 0 }
    }
}

impl<'w, M: Matcher> Iterator for MatchedTables<'w, M> {
    type Item = (usize, &'w [u32]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let tables = self.storage.tables();
        loop {
            if let Some(bit) = set_bits(self.pending).next() {
                self.pending &= self.pending - 1;
                let id = (self.next_word - 1) * 64 + bit;
                let entities = &tables.get(id)?.entities;
                if !entities.is_empty() {
                    return Some((id, entities));
                }
            } else if self.next_word * 64 < tables.len() {
                self.pending = self.matcher.tables(self.storage, self.next_word);
                self.next_word += 1;
            } else {
                return None;
            }
        }
    }
}

/// Where a live entity of this storage is.
#[derive(Clone, Copy)]
pub struct LiveLocation<'w>(pub(super) &'w Storage, pub(super) Location);

impl LiveLocation<'_> {
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.1.index
    }
}

/// The entities that a matcher accepts, in a storage of the matcher's schema.
#[derive(Clone, Copy)]
pub struct Matches<'w, M> {
    pub(super) storage: &'w Storage,
    pub(super) matcher: M,
}

impl<'w, M: Matcher> Matches<'w, M> {
    pub fn slots(self) -> &'w Slots {
        &self.storage.slots
    }

    /// Finds the entity in a slot, whether it matches or not. It panics if the slot is vacant.
    #[inline(always)]
    pub fn locate(self, index: u32) -> LiveLocation<'w> {
        LiveLocation(
            self.storage,
            self.storage.slots.find_index(index).expect("the entity is alive"),
        )
    }

    #[inline]
    pub fn contains(self, index: u32) -> bool {
        self.matcher.matches(self.storage, self.locate(index).1)
    }

    /// Visits lists that have every entity which can match: the list that drives the matcher, or
    /// else the entities of each matching table.
    #[inline]
    pub fn for_each_candidates(self, mut visit: impl FnMut(&[u32])) {
        match self.matcher.driver(self.storage) {
            Some(candidates) => visit(candidates),
            None => {
                MatchedTables::new(self.storage, self.matcher).for_each(|(_, rows)| visit(rows))
            }
        }
    }

    /// Gives `found` the index of each entity that matches, in the order of a sweep.
    pub fn for_each(self, found: &mut dyn FnMut(u32)) {
        let matches = |&index: &u32| !M::BY_ROW || self.contains(index);
        self.for_each_candidates(|list| list.iter().copied().filter(matches).for_each(&mut *found));
    }

    /// The index, the table and the row of each entity that matches, in the order of a sweep.
    pub fn locations(self) -> Vec<[u32; 3]> {
        let (Self { storage, matcher }, mut found) = (self, Vec::new());
        self.for_each_candidates(|list| {
            let rows = list.iter().map(|&index| storage.slots.location(index));
            let pack = |at: Location| [at.index, at.table as u32, at.row as u32];
            match M::BY_ROW {
                true => found.extend(rows.filter(|&at| matcher.matches(storage, at)).map(pack)),
                false => found.extend(rows.map(pack)),
            }
        });
        found
    }

    pub fn count(self) -> usize {
        let Self { storage, matcher } = self;
        if let Some(candidates) = matcher.driver(storage) {
            return candidates.iter().filter(|&&index| self.contains(index)).count();
        }
        let in_table = |(table, entities): (usize, &[u32])| {
            if !M::BY_ROW {
                return entities.len();
            }
            let blocks = entities.chunks(BLOCK).enumerate();
            let blocks = blocks.map(|(number, entities)| Block { table, number, entities });
            blocks.map(|b| (matcher.rows(storage, b) & b.occupied()).count_ones() as usize).sum()
        };
        MatchedTables::new(storage, matcher).map(in_table).sum()
    }
}

/// Whether a component is absent, enabled or disabled. A relation is enabled on its sources.
pub fn state(component: usize, storage: &Storage, at: Location) -> u8 {
    let store = &storage.stores[component];
    match store.links.as_ref().map_or(store.state(at), |links| links.target(at.index).map(|_| true))
    {
        None => ABSENT,
        Some(true) => ENABLED,
        Some(false) => DISABLED,
    }
}

/// Tries a declared condition on an entity, with no matcher. `Added` and `Changed` count as `With`.
pub fn holds(condition: &Access, storage: &Storage, at: Location) -> bool {
    let mut clauses = condition.clauses().iter();
    match condition {
        Access::Component { member, states, .. } => {
            state(member.index(), storage, at) & states != 0
        }
        Access::Related(relation, condition) => (storage.links(relation.index()).target(at.index))
            .is_some_and(|target| holds(condition, storage, storage.slots.location(target))),
        Access::Any(_) => clauses.any(|clause| holds(clause, storage, at)),
        _ => clauses.all(|clause| holds(clause, storage, at)),
    }
}

/// A component that the condition needs in any case, and the entity lacks.
pub fn first_missing(condition: &Access, storage: &Storage, at: Location) -> Option<&'static str> {
    match condition {
        Access::All(clauses) => {
            clauses.iter().find_map(|clause| first_missing(clause, storage, at))
        }
        Access::Component { member, states: ENABLED, .. } if !holds(condition, storage, at) => {
            Some(storage.name_of(member.index()))
        }
        _ => None,
    }
}

/// Whether a condition can hold for some rows of a table and not for others.
pub fn varies_by_row(condition: &Access, storage: &Storage) -> bool {
    let Access::Component { member, .. } = condition else {
        return condition.clauses().iter().any(|clause| varies_by_row(clause, storage));
    };
    let info = &storage.stores[member.index()].info;
    info.sparse || info.toggle || info.role.linking().is_some()
}
