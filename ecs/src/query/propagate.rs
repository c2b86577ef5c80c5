//! A query's entities, parents first.

#![allow(unsafe_code)]

use alloc::vec::Vec;

use super::iter::Both;
use super::kernel::visit_row;
use super::matcher::{Tables, count};
use super::{Matcher, Query, QueryData, QueryFilter, Row, for_each_match};
use crate::storage::{Acyclic, End, Graph, Ring, SingleTarget, Storage};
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
        let mut walk_roots = |candidates: &[u32]| {
            let mut rest = candidates.iter();
            while descent.unvisited != 0
                && let Some(&root) = rest.find(|&&index| graph.ring(End::Source, index).is_empty())
            {
                descent.walk(graph, root, &top);
            }
        };
        match matcher.driver(storage) {
            Some(candidates) => walk_roots(candidates),
            None => Tables::new(storage, matcher).for_each(|(_, entities)| walk_roots(entities)),
        }
        if descent.unvisited != 0 {
            for_each_match(storage, matcher, &mut |index| {
                if graph.target(index).is_some_and(|parent| find(parent).is_none()) {
                    descent.walk(graph, index, &top);
                }
            });
        }
    }
}

/// The levels that are followed by recursion, which allocates nothing. Deeper ones wait in a list.
const LEVELS_ON_STACK: u32 = 16;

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
    /// Visits an entity and its descendants, as far as they match.
    #[inline]
    fn walk(&mut self, graph: &Graph, root: u32, top: &T) {
        self.visit(graph, root, top, LEVELS_ON_STACK);
        while let Some((children, inherited)) = self.postponed.pop() {
            self.visit_all(graph, children, &inherited, LEVELS_ON_STACK);
        }
    }

    #[inline(never)]
    fn visit_all(&mut self, graph: &Graph, mut siblings: Ring, inherited: &T, levels_left: u32) {
        while let Some(index) = graph.advance(End::Target, &mut siblings) {
            self.visit(graph, index, inherited, levels_left);
        }
    }

    #[inline(always)]
    fn visit(&mut self, graph: &Graph, index: u32, inherited: &T, levels_left: u32) {
        let (storage, at) = (self.storage, self.storage.slots.place(index));
        if <Both<Q, F>>::BY_ROW || at.table != self.table {
            if !<Both<Q, F>>::BY_ROW {
                core::hint::cold_path();
            }
            if !self.matcher.matches(storage, at) {
                return;
            }
            (self.table, self.cursor) = (at.table, Q::cursor(self.matcher.0, storage, at.table));
        }
        let mut passed_on = None;
        Q::touch(self.cursor, storage, &[index]);
        // SAFETY: the entity matches, the cursor is its table's, and the query is borrowed mutably.
        unsafe {
            visit_row::<Q>(self.cursor, Row::at(storage, at), None, &mut |arg, _| {
                passed_on = Some((self.f)(inherited, arg));
            });
        }
        self.unvisited -= 1;
        let children = graph.ring(End::Target, index);
        let Some(passed_on) = passed_on.filter(|_| !children.is_empty()) else { return };
        // Most of a tree is leaves, so they get the registers.
        core::hint::cold_path();
        match levels_left.checked_sub(1) {
            Some(levels_left) => self.visit_all(graph, children, &passed_on, levels_left),
            None => self.postponed.push((children, passed_on)),
        }
    }
}
