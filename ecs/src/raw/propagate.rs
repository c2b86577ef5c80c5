//! A query's entities, parents first.

use alloc::vec::Vec;
use core::mem;

use super::component::{Acyclic, SingleTarget};
use super::filter::QueryFilter;
use super::iter::Both;
use super::kernel::visit_row;
use super::matcher::{MatchedTables, Matcher, count};
use super::query::Query;
use super::storage::Storage;
use super::sweep::for_each_match;
use super::term::{QueryData, Row};
use crate::collections::{End, Graph, Ring};
use crate::entity::Location;
use crate::world::Links;

impl<Q: QueryData, F: QueryFilter> Query<'_, Q, F> {
    /// Calls `f` for each entity, parents before their children, with what it returned for that
    /// entity's parent. An entity with no parent, or with one that doesn't match, gets `top`.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Relation)] #[relation(acyclic)] struct ChildOf;
    /// # #[derive(Component)] struct Offset(f32);
    /// # #[derive(Component)] struct Position(f32);
    /// #[system]
    /// fn place(mut parts: Query<(&Offset, &mut Position)>, links: Links<ChildOf>) {
    ///     parts.propagate(links, 0.0, |parent, (offset, position)| {
    ///         position.0 = parent + offset.0;
    ///         position.0
    ///     });
    /// }
    /// ```
    ///
    /// # Panics
    ///
    /// If the links are another world's.
    pub fn propagate<R: Acyclic + SingleTarget, T>(
        &mut self,
        links: Links<'_, R>,
        top: T,
        f: impl FnMut(&T, Q::Arg<'_>) -> T,
    ) {
        let (storage, matcher, graph) = (&self.core.storage, self.matcher(), links.graph);
        assert!(core::ptr::eq(links.slots, &storage.slots), "these links are another world's");
        let find =
            |index| Some(storage.slots.place(index)).filter(|&at| matcher.matches(storage, at));
        let mut descent = Descent::<Q, F, T, _> {
            storage,
            matcher,
            f,
            table: usize::MAX,
            cursor: Q::cursor(matcher.0, storage, 0),
            postponed: Vec::new(),
            unvisited: count(storage, matcher),
        };
        let mut families = Families::new();
        let mut walk_roots = |candidates: &[u32]| {
            let mut rest = candidates.iter();
            while descent.unvisited != 0
                && let Some(&root) = rest.find(|&&index| graph.ring(End::Source, index).is_empty())
            {
                descent.walk(graph, root, &top, &mut families);
            }
        };
        match matcher.driver(storage) {
            Some(candidates) => walk_roots(candidates),
            None => {
                MatchedTables::new(storage, matcher).for_each(|(_, entities)| walk_roots(entities))
            }
        }
        if descent.unvisited != 0 {
            for_each_match(storage, matcher, &mut |index| {
                if graph.target(index).is_some_and(|parent| find(parent).is_none()) {
                    descent.walk(graph, index, &top, &mut families);
                }
            });
        }
    }
}

/// How often the walk recurses, which allocates nothing. Families below that wait in a list.
const LEVELS_ON_STACK: u32 = 8;
/// How many families are gathered before they are visited.
const BATCH: usize = 16;

/// Rings of children that are yet to be visited, each with what their parent passed on. Taking
/// several at a time saves a call for each, and reads cousins, which tend to be neighbours, together.
struct Families<T> {
    list: [Option<(Ring, T)>; BATCH],
    len: usize,
}

impl<T> Families<T> {
    #[inline(always)]
    fn new() -> Self {
        Self { list: [const { None }; BATCH], len: 0 }
    }

    /// Returns whether it is now full.
    #[inline(always)]
    fn push(&mut self, family: (Ring, T)) -> bool {
        self.list[self.len] = Some(family);
        self.len += 1;
        self.len == BATCH
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = (Ring, T)> {
        self.list[..mem::take(&mut self.len)].iter_mut().filter_map(Option::take)
    }
}

/// One call of [`Query::propagate`], which lends it the query's mutable borrow.
struct Descent<'a, Q: QueryData, F: QueryFilter, T, Visit> {
    storage: &'a Storage,
    matcher: Both<Q, F>,
    f: Visit,
    /// The last table that had a match, with its cursor. Relatives tend to share one.
    table: usize,
    cursor: Q::Cursor,
    postponed: Vec<(Ring, T)>,
    unvisited: usize,
}

impl<Q: QueryData, F: QueryFilter, T, Visit> Descent<'_, Q, F, T, Visit>
where
    Visit: FnMut(&T, Q::Arg<'_>) -> T,
{
    /// Visits an entity and its descendants, as far as they match. `families` is empty.
    #[inline]
    fn walk(&mut self, graph: &Graph, root: u32, top: &T, families: &mut Families<T>) {
        let mut next = self.visit(graph, self.storage.slots.place(root), top);
        while let Some(family) = next {
            families.push(family);
            self.empty(graph, families, LEVELS_ON_STACK);
            next = self.postponed.pop();
        }
    }

    /// Visits the families and their descendants, or postpones them.
    #[inline(never)]
    fn empty(&mut self, graph: &Graph, families: &mut Families<T>, levels_left: u32) {
        let Some(levels_left) = levels_left.checked_sub(1) else {
            return self.postponed.extend(families.drain());
        };
        let slots = &self.storage.slots;
        let (mut current, mut below) = (families, &mut Families::new());
        while current.len != 0 {
            for (mut siblings, inherited) in current.drain() {
                let mut next =
                    || graph.advance(End::Target, &mut siblings).map(|it| slots.place(it));
                // Finding each place a turn early lets that overlap the visit before it.
                let mut ahead = next();
                while let Some(at) = ahead {
                    ahead = next();
                    if self.visit(graph, at, &inherited).is_some_and(|its| below.push(its)) {
                        // Most of a tree is leaves, so they get the registers.
                        core::hint::cold_path();
                        self.empty(graph, below, levels_left);
                    }
                }
            }
            mem::swap(&mut current, &mut below);
        }
    }

    /// Visits an entity if it matches, and returns its children if it has any.
    #[inline(always)]
    fn visit(&mut self, graph: &Graph, at: Location, inherited: &T) -> Option<(Ring, T)> {
        let (storage, index) = (self.storage, at.index);
        if <Both<Q, F>>::BY_ROW || at.table != self.table {
            if !<Both<Q, F>>::BY_ROW {
                core::hint::cold_path();
            }
            if !self.matcher.matches(storage, at) {
                return None;
            }
            (self.table, self.cursor) = (at.table, Q::cursor(self.matcher.0, storage, at.table));
        }
        // SAFETY: the entity matches, the cursor is its table's, and the query is borrowed mutably.
        let passed_on = unsafe {
            visit_row::<Q, T>(self.cursor, Row::at(storage, at), |arg| (self.f)(inherited, arg))
        };
        self.unvisited -= 1;
        let children = graph.ring(End::Target, index);
        if children.is_empty() { None } else { Some((children, passed_on)) }
    }
}
