//! A query's entities, parents first.

use alloc::vec::Vec;
use core::mem;

use crate::collections::{End, Graph, Ring};
use crate::raw::{Acyclic, LiveLocation, Query, QueryData, QueryFilter, RowVisitor, SingleTarget};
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
        let (matches, graph, unvisited) = (self.matches(), links.graph, self.count());
        assert!(core::ptr::eq(links.slots, matches.slots()), "these links are another world's");
        let (rows, locate) = (RowVisitor::new(self), |index| matches.locate(index));
        let mut traversal = Traversal { rows, f, postponed: Vec::new(), unvisited };
        let mut batch = Batch::new();
        matches.for_each_candidates(|candidates| {
            let mut rest = candidates.iter();
            while traversal.unvisited != 0
                && let Some(&root) = rest.find(|&&index| graph.ring(End::Source, index).is_empty())
            {
                traversal.walk(graph, locate(root), &top, &mut batch);
            }
        });
        if traversal.unvisited != 0 {
            // The entities that are left are below a parent that doesn't match.
            matches.for_each(&mut |index| {
                if graph.target(index).is_some_and(|parent| !matches.contains(parent)) {
                    traversal.walk(graph, locate(index), &top, &mut batch);
                }
            });
        }
    }
}

/// How often the walk recurses, which allocates nothing. Deeper children wait in a list.
const LEVELS_ON_STACK: u32 = 8;
/// How many rings of children are gathered before they are visited.
const BATCH: usize = 16;

/// Rings of children that are yet to be visited, each with what their parent passed on. Taking
/// several rings at a time saves calls, and reads cousins, which tend to be neighbours, together.
struct Batch<T> {
    list: [Option<(Ring, T)>; BATCH],
    len: usize,
}

impl<T> Batch<T> {
    #[inline(always)]
    fn new() -> Self {
        Self { list: [const { None }; BATCH], len: 0 }
    }

    /// Returns whether the batch is now full.
    #[inline(always)]
    fn push(&mut self, children: (Ring, T)) -> bool {
        self.list[self.len] = Some(children);
        self.len += 1;
        self.len == BATCH
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = (Ring, T)> {
        self.list[..mem::take(&mut self.len)].iter_mut().filter_map(Option::take)
    }
}

/// One call of [`Query::propagate`].
struct Traversal<'q, Q: QueryData, F: QueryFilter, T, Visit> {
    rows: RowVisitor<'q, Q, F>,
    f: Visit,
    postponed: Vec<(Ring, T)>,
    unvisited: usize,
}

impl<'q, Q: QueryData, F: QueryFilter, T, Visit> Traversal<'q, Q, F, T, Visit>
where
    Visit: FnMut(&T, Q::Arg<'_>) -> T,
{
    /// Visits an entity and its descendants, as far as they match. `batch` must be empty.
    #[inline]
    fn walk(&mut self, graph: &Graph, root: LiveLocation<'q>, top: &T, batch: &mut Batch<T>) {
        let mut next = self.visit(graph, root, top);
        while let Some(children) = next {
            batch.push(children);
            self.visit_batch(graph, batch, LEVELS_ON_STACK);
            next = self.postponed.pop();
        }
    }

    /// Visits the children in a batch and their descendants, or postpones the children at the depth
    /// limit.
    #[inline(never)]
    fn visit_batch(&mut self, graph: &Graph, batch: &mut Batch<T>, levels_left: u32) {
        let Some(levels_left) = levels_left.checked_sub(1) else {
            return self.postponed.extend(batch.drain());
        };
        let matches = self.rows.matches();
        let (mut current, mut below) = (batch, &mut Batch::new());
        while current.len != 0 {
            for (mut siblings, inherited) in current.drain() {
                let mut next =
                    || graph.advance(End::Target, &mut siblings).map(|it| matches.locate(it));
                // Locating each child a turn early lets its load overlap the previous child's
                // visit.
                let mut ahead = next();
                while let Some(at) = ahead {
                    ahead = next();
                    if self
                        .visit(graph, at, &inherited)
                        .is_some_and(|children| below.push(children))
                    {
                        // Most of a tree is leaves, so the path for leaves gets the registers.
                        core::hint::cold_path();
                        self.visit_batch(graph, below, levels_left);
                    }
                }
            }
            mem::swap(&mut current, &mut below);
        }
    }

    /// Visits an entity if it matches, and returns its children if it has any.
    #[inline(always)]
    fn visit(&mut self, graph: &Graph, at: LiveLocation<'q>, inherited: &T) -> Option<(Ring, T)> {
        let passed_on = self.rows.visit(at, |arg| (self.f)(inherited, arg))?;
        self.unvisited -= 1;
        let children = graph.ring(End::Target, at.index());
        if children.is_empty() { None } else { Some((children, passed_on)) }
    }
}
