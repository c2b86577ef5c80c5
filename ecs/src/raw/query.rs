//! [`Query`], and the ways to get one from a world.

use core::marker::PhantomData;
use core::mem::transmute;
use core::ops::Range;
use core::{fmt, ptr};

use super::blocks::{BlockData, Blocks, BlocksMut, RowRanges};
use super::filter::{FilterIn, Only, QueryFilter};
use super::iter::{Both, Iter, IterMut, Rows};
use super::kernel::{ForEach, visit_row};
use super::matcher::{LiveLocation, Matcher, Matches};
use super::schema::Schema;
use super::storage::Storage;
use super::sweep::{Candidates, Extent, Span, SweepBounds, spread, sweep_world};
use super::term::{DataIn, QueryData, ReadOnly, Row, Viewable};
use super::world::{Core, World};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{check_query, emit_error};
use crate::threads::ThreadCounter;

/// The entities that match the terms `Q` and the filter `F`.
///
/// Take one as a system's parameter, or get one from [`World::query`] or [`World::view`].
/// The order of its entities depends only on the schema and on the world's history.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Undead;
/// # #[derive(Schema)] #[schema(components(Health, Undead))] struct Game;
/// let mut world = World::<Game>::new();
/// let bunny = world.spawn(Health(8));
/// world.spawn((Health(0), Undead));
///
/// world.query_filtered::<&mut Health, Without<Undead>>().for_each(|health| health.0 += 1);
///
/// assert_eq!(world.view::<&Health>().get(bunny).unwrap().0, 9);
/// assert_eq!(world.view::<&Health>().iter().map(|health| health.0).sum::<i32>(), 9);
/// ```
pub struct Query<'w, Q, F = ()> {
    pub(super) core: &'w Core,
    /// A `fn() -> Both<Q, F>`, which gives a constant. Naming that type would put bounds on this
    /// type, and rustc would then refuse a wrong term at length before `#[system]` could do so briefly.
    matcher: fn(),
    /// As in [`SweepBounds`].
    whole_blocks: bool,
    /// Whether the query is a system's parameter, so that its tables stay as they are even after `'w`.
    is_parameter: bool,
    terms: Invariant<(Q, F)>,
}

/// Marks a type as invariant in `T`, with no effect on `Send` and `Sync`.
pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;

impl<S: Schema> World<S> {
    /// A query that can write. One that borrows a component twice, or can never match,
    /// doesn't compile.
    #[inline]
    pub fn query<Q: DataIn<S>>(&mut self) -> Query<'_, Q> {
        // Each method checks for itself, so that the error shows the line that called it.
        const { emit_error(&check_query(Q::ACCESS)) };
        // SAFETY: the world is borrowed mutably, and the check shows that the terms don't alias.
        unsafe { Query::new::<S>(&self.core, true) }
    }

    /// As [`query`](Self::query), with a filter.
    #[inline]
    pub fn query_filtered<Q: DataIn<S>, F: FilterIn<S>>(&mut self) -> Query<'_, Q, F> {
        const { emit_error(&check_query(<(Q, Only<F>) as DataIn<S>>::ACCESS)) };
        // SAFETY: the world is borrowed mutably, and the check shows that the terms don't alias.
        unsafe { Query::new::<S>(&self.core, true) }
    }

    /// The terms of one entity, if it matches: several components at once.
    #[inline]
    pub fn query_one<Q: DataIn<S>>(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        const { emit_error(&check_query(Q::ACCESS)) };
        // SAFETY: the world is borrowed mutably, and the check shows that the terms don't alias.
        let (cursor, row) = unsafe { Query::<Q>::new::<S>(&self.core, true) }.find(entity)?;
        // SAFETY: `find` gives a matching row, and the item keeps the world borrowed mutably.
        Some(unsafe { Q::item(cursor, row) })
    }

    /// A query that only reads, so that several can exist at once.
    #[inline]
    pub fn view<Q: DataIn<S> + ReadOnly>(&self) -> Query<'_, Q> {
        const { emit_error(&check_query(Q::ACCESS)) };
        // SAFETY: the world is borrowed, and the terms only read.
        unsafe { Query::new::<S>(&self.core, true) }
    }

    /// As [`view`](Self::view), with a filter.
    #[inline]
    pub fn view_filtered<Q: DataIn<S> + ReadOnly, F: FilterIn<S>>(&self) -> Query<'_, Q, F> {
        const { emit_error(&check_query(<(Q, Only<F>) as DataIn<S>>::ACCESS)) };
        // SAFETY: the world is borrowed, and the terms only read.
        unsafe { Query::new::<S>(&self.core, true) }
    }
}

impl<'w, Q: QueryData, F: QueryFilter> Query<'w, Q, F> {
    /// # Safety
    ///
    /// The core is that of a `World<S>`. During `'w`, the query may borrow what `Q` does
    /// from each entity that matches, and `Q` doesn't alias itself. With `whole_blocks`, nothing
    /// else borrows those components from the other rows of the query's tables, unless both only read.
    #[inline(always)]
    pub(super) unsafe fn new<S>(core: &'w Core, whole_blocks: bool) -> Self
    where
        Q: DataIn<S>,
        F: FilterIn<S>,
    {
        let matcher: fn() -> Both<Q, F> = || (Q::MATCHER.0, F::MATCHER.0);
        // SAFETY: function pointers have one size, and this one is cast back before it is called.
        let matcher = unsafe { transmute::<fn() -> Both<Q, F>, fn()>(matcher) };
        let whole_blocks = whole_blocks && const { !Q::ACCESS.may_alias_in_a_block() };
        Self { core, matcher, whole_blocks, is_parameter: false, terms: PhantomData }
    }

    /// # Safety
    ///
    /// The query is a system's parameter for one call, during which no row is added, removed or moved.
    #[inline(always)]
    pub(super) unsafe fn into_parameter(self) -> Self {
        Self { is_parameter: true, ..self }
    }

    #[inline(always)]
    fn rows(&self) -> Rows<'w, Q, F> {
        Rows::new(self.core, self.matcher(), self.is_parameter)
    }

    #[inline(always)]
    pub(super) fn matcher(&self) -> Both<Q, F> {
        // SAFETY: `new` stored a function of this type. Neither `Q` nor `F` can vary, and `as_readonly`
        // keeps the type of the matcher.
        unsafe { transmute::<fn(), fn() -> Both<Q, F>>(self.matcher)() }
    }

    #[inline(always)]
    pub(crate) fn matches(&self) -> Matches<'w, Both<Q, F>> {
        Matches { storage: &self.core.storage, matcher: self.matcher() }
    }

    /// The same entities with terms that only read, to pass to a helper.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// fn weakest(all: Query<&Health>) -> Option<i32> {
    ///     all.iter().map(|health| health.0).min()
    /// }
    ///
    /// #[system]
    /// fn level(mut all: Query<&mut Health>) {
    ///     let least = weakest(all.as_readonly()).unwrap_or(0);
    ///     all.for_each(|health| health.0 = least);
    /// }
    /// ```
    #[inline]
    pub fn as_readonly<'t>(&self) -> Query<'_, Q::ReadOnly<'t>, F>
    where
        Q: Viewable,
    {
        // The contract of `new` holds: the terms have the matcher of `Q` and read only what `Q` borrows,
        // and this query writes nothing while it is borrowed.
        let Self { core, matcher, whole_blocks, is_parameter, .. } = *self;
        Query { core, matcher, whole_blocks, is_parameter, terms: PhantomData }
    }

    /// The number of entities that match.
    pub fn count(&self) -> usize {
        self.matches().count()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.find(entity).is_some()
    }

    #[inline(always)]
    fn find(&self, entity: Entity) -> Option<(Q::Cursor, Row<'w>)> {
        let (storage, matcher) = (&self.core.storage, self.matcher());
        let at = storage.slots.find(entity).filter(|&at| matcher.matches(storage, at))?;
        Some((Q::cursor(matcher.0, storage, at.table), Row::at(storage, at)))
    }

    /// Reads each entity. Components come as [`Ref`](crate::Ref)s: `*` gives the value. For an
    /// iterator that outlives the query, use `into_iter`.
    #[inline(always)]
    pub fn iter<'q>(&'q self) -> Iter<'w, 'q, Q, F>
    where
        Q: Viewable,
    {
        Iter(self.rows(), PhantomData)
    }

    /// Reads and writes each entity. A `for` loop over this is vectorised where it stands in a
    /// [`#[system]`](macro@crate::system); elsewhere, use [`for_each`](Self::for_each).
    #[inline(always)]
    pub fn iter_mut(&mut self) -> IterMut<'_, Q, F> {
        IterMut(self.rows())
    }

    /// Reads one entity, if it matches.
    #[inline]
    pub fn get<'q>(&'q self, entity: Entity) -> Option<Q::View<'w, 'q>>
    where
        Q: Viewable,
    {
        let (cursor, row) = self.find(entity)?;
        // SAFETY: the row matches, and the query is borrowed for `'q`.
        Some(unsafe { Q::view(cursor, row) })
    }

    /// Reads and writes one entity, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let (cursor, row) = self.find(entity)?;
        // SAFETY: the row matches, and the query is borrowed mutably for as long.
        Some(unsafe { Q::item(cursor, row) })
    }

    /// Reads and writes several entities at once, if they all match and no two are the same.
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Option<[Q::Item<'_>; N]> {
        let rows = entities.map(|entity| self.find(entity));
        if (0..N).any(|at| rows[at].is_none() || entities[..at].contains(&entities[at])) {
            return None;
        }
        Some(rows.map(|found| {
            let (cursor, row) = found.expect("every entity matches");
            // SAFETY: the rows match and are distinct, and the query is borrowed mutably.
            unsafe { Q::item(cursor, row) }
        }))
    }

    /// Reads the one entity that matches.
    ///
    /// # Errors
    ///
    /// [`Error::NotSingle`] if none does, or several.
    pub fn single<'q>(&'q self) -> Result<Q::View<'w, 'q>, Error>
    where
        Q: Viewable,
    {
        only::<Q, _>(self.iter())
    }

    /// As [`single`](Self::single), for writing.
    ///
    /// # Errors
    ///
    /// [`Error::NotSingle`].
    pub fn single_mut(&mut self) -> Result<Q::Item<'_>, Error> {
        only::<Q, _>(self.iter_mut())
    }

    /// Calls `f` for each entity, with plain references, in a loop that the compiler can vectorise.
    #[inline]
    pub fn for_each(&mut self, f: impl FnMut(Q::Arg<'_>)) {
        // SAFETY: the query is borrowed mutably, and this is its only sweep.
        unsafe { self.sweep(Span::ALL, f) }
    }

    /// # Safety
    ///
    /// The query is borrowed mutably, and no other call has any of this span.
    #[inline(always)]
    unsafe fn sweep(&self, span: Span, mut f: impl FnMut(Q::Arg<'_>)) {
        let bounds = SweepBounds { span, whole_blocks: self.whole_blocks };
        let visit = ForEach(
            #[inline(always)]
            move |(arg, ()): (Q::Arg<'_>, ())| f(arg),
        );
        // SAFETY: by the contract of `new`, the matcher is for this world, and the query may borrow the
        // matching rows. No other sweep of the query has the rows of this span.
        unsafe { sweep_world::<(Q, Only<F>), _>(self.core, self.matcher(), &bounds, visit) }
    }

    /// As [`for_each`](Self::for_each), spread over the current rayon pool if the work is
    /// large enough to pay for it. The calls are then in no particular order, so they can't
    /// give commands; a per-entity system can.
    pub fn par_for_each(&mut self, f: impl Fn(Q::Arg<'_>) + Sync) {
        let (storage, matcher, counter) =
            (&self.core.storage, self.matcher(), ThreadCounter::start());
        let extent = Extent { storage, candidates: &|word| Candidates::of(matcher, storage, word) };
        spread(
            self.core.threading,
            extent.blocks(),
            None,
            &mut |_| {},
            &|_: usize, blocks: Range<usize>| {
                counter.count_this_thread();
                // SAFETY: the query is borrowed mutably, and each block is given out once.
                extent.cut(blocks, usize::MAX, &mut |span| unsafe { self.sweep(span, &f) });
            },
        );
        counter.finish();
    }

    /// The components as slices of up to 64 entities, all of one length: `&[C]` for a
    /// `whole` component, and a struct with a slice for each field of a `split` one.
    /// Entities that don't match divide a block into several. The order is that of the tables,
    /// which under a sparse or a change filter isn't that of [`iter`](Self::iter).
    #[inline(always)]
    pub fn blocks(&self) -> Blocks<'_, Q, F>
    where
        Q: BlockData,
    {
        // SAFETY: the matcher is for this world, and the slices only read while the query is borrowed.
        Blocks(unsafe { RowRanges::new(self.core, self.matcher()) })
    }

    /// As [`blocks`](Self::blocks), with mutable slices for the terms that write.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, Copy)]
    /// #[component(split)]
    /// struct Position { x: f32, y: f32 }
    /// # #[derive(Schema)] #[schema(components(Position))] struct Game;
    /// # let mut world = World::<Game>::new();
    /// # let e = world.spawn(Position { x: 1.0, y: 2.0 });
    ///
    /// for position in world.query::<&mut Position>().blocks_mut() {
    ///     position.x.copy_from_slice(position.y);
    /// }
    /// # assert_eq!(world.get::<Position>(e).unwrap().x, 2.0);
    /// ```
    #[inline(always)]
    pub fn blocks_mut(&mut self) -> BlocksMut<'_, Q, F>
    where
        Q: BlockData,
    {
        // SAFETY: the matcher is for this world, and the slices keep the query borrowed mutably.
        BlocksMut(unsafe { RowRanges::new(self.core, self.matcher()) })
    }
}

/// Passes a query's entities to functions, in whatever order its user chooses.
pub struct RowVisitor<'q, Q: QueryData, F: QueryFilter> {
    storage: &'q Storage,
    matcher: Both<Q, F>,
    /// The last table that had a match, and its cursor.
    table: usize,
    cursor: Q::Cursor,
}

impl<'q, Q: QueryData, F: QueryFilter> RowVisitor<'q, Q, F> {
    #[inline(always)]
    pub fn new(query: &'q mut Query<'_, Q, F>) -> Self {
        let (storage, matcher) = (&query.core.storage, query.matcher());
        Self { storage, matcher, table: usize::MAX, cursor: Q::cursor(matcher.0, storage, 0) }
    }

    #[inline(always)]
    pub fn matches(&self) -> Matches<'q, Both<Q, F>> {
        Matches { storage: self.storage, matcher: self.matcher }
    }

    /// The entity's row and its table's cursor, if the entity matches.
    #[inline(always)]
    fn matched(
        &mut self,
        LiveLocation(storage, at): LiveLocation<'q>,
    ) -> Option<(Q::Cursor, Row<'q>)> {
        assert!(ptr::eq(storage, self.storage));
        if Both::<Q, F>::BY_ROW || at.table != self.table {
            if !Both::<Q, F>::BY_ROW {
                core::hint::cold_path();
            }
            if !self.matcher.matches(storage, at) {
                return None;
            }
            (self.table, self.cursor) = (at.table, Q::cursor(self.matcher.0, storage, at.table));
        }
        Some((self.cursor, Row::at(storage, at)))
    }

    /// Calls `f` for an entity, if that matches.
    #[inline(always)]
    pub fn visit<R>(&mut self, at: LiveLocation<'q>, f: impl FnOnce(Q::Arg<'_>) -> R) -> Option<R> {
        let (cursor, row) = self.matched(at)?;
        // SAFETY: the row matches, and the cursor is for its table. The visitor borrows its query
        // mutably, and is itself borrowed mutably for the call.
        Some(unsafe { visit_row::<Q, R>(cursor, row, f) })
    }

    /// Calls `f` for two entities, if they differ and both match.
    #[inline(always)]
    pub fn visit_two(
        &mut self,
        [a, b]: [LiveLocation<'q>; 2],
        f: impl FnOnce(Q::Arg<'_>, Q::Arg<'_>),
    ) {
        if let (Some(one), Some(other), true) =
            (self.matched(a), self.matched(b), a.index() != b.index())
        {
            // SAFETY: as in `visit`, for each of two different rows. A term writes only its own row.
            unsafe {
                visit_row::<Q, _>(one.0, one.1, |a| {
                    visit_row::<Q, _>(other.0, other.1, |b| f(a, b))
                });
            }
        }
    }
}

fn only<Q, I: Iterator>(mut items: I) -> Result<I::Item, Error> {
    match (items.next(), items.count()) {
        (Some(item), 0) => Ok(item),
        (first, more) => {
            let count = usize::from(first.is_some()) + more;
            Err(Error::NotSingle { query: core::any::type_name::<Q>(), count })
        }
    }
}

impl<'w, Q: QueryData, F: QueryFilter> IntoIterator for Query<'w, Q, F> {
    type Item = Q::Item<'w>;
    type IntoIter = IterMut<'w, Q, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        IterMut(self.rows())
    }
}

impl<'w, 'q, Q: Viewable, F: QueryFilter> IntoIterator for &'q Query<'w, Q, F> {
    type Item = Q::View<'w, 'q>;
    type IntoIter = Iter<'w, 'q, Q, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, Q: QueryData, F: QueryFilter> IntoIterator for &'q mut Query<'_, Q, F> {
    type Item = Q::Item<'q>;
    type IntoIter = IterMut<'q, Q, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<Q: QueryData, F: QueryFilter> fmt::Debug for Query<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("count", &self.count()).finish_non_exhaustive()
    }
}
