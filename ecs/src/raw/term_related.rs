//! The term that reads the entity at the other end of a link.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::component::SingleTarget;
use super::filter::{FilterIn, Linked, QueryFilter};
use super::matcher::{Block, Matcher};
use super::schema::HasRelation;
use super::storage::Storage;
use super::term::{DataIn, Field, QueryData, ReadOnly, Row, Viewable};
use crate::entity::{Entity, Location};
use crate::meta::Access;

/// A term that reads `Q` from the entity's target in the relation `R`, and derefs to that. It
/// matches where there is a target, and that matches `Q` and the filter `F`. As a field of a
/// struct, it is written `Related<'a, R, &'static C>`.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Relation)] struct MountedOn;
/// # #[derive(Component)] struct Position { x: f32 }
/// # #[derive(Component)] struct Aim { from: f32 }
/// #[system]
/// fn aim(aim: &mut Aim, tank: Related<MountedOn, &Position>) {
///     aim.from = tank.x;
/// }
/// ```
pub struct Related<'a, R, Q: QueryData, F = ()> {
    item: Q::Item<'a>,
    target: Entity,
    condition: PhantomData<fn() -> (R, F)>,
}

impl<'a, R, Q: QueryData, F> Related<'a, R, Q, F> {
    /// The entity that is read.
    pub fn target(&self) -> Entity {
        self.target
    }

    /// What is read, by value.
    pub fn into_inner(self) -> Q::Item<'a> {
        self.item
    }
}

impl<'a, R, Q: QueryData, F> Deref for Related<'a, R, Q, F> {
    type Target = Q::Item<'a>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.item
    }
}

impl<'a, R, Q: QueryData<Item<'a>: fmt::Debug>, F> fmt::Debug for Related<'a, R, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Related").field(&self.target).field(&self.item).finish()
    }
}

/// Matches where the target in a relation matches `M`.
#[derive(Clone, Copy)]
pub struct RelatedMatcher<M> {
    relation: usize,
    target: M,
}

impl<M> RelatedMatcher<M> {
    #[inline(always)]
    fn follow(&self, storage: &Storage, source: u32) -> Option<Location> {
        Some(storage.slots.place(storage.links(self.relation).target(source)?))
    }
}

impl<M: Matcher> Matcher for RelatedMatcher<M> {
    const BY_ROW: bool = true;
    const DRIVEN: bool = false;
    const TESTS: usize = 2;

    #[inline]
    fn tables(self, storage: &Storage, _: usize) -> u64 {
        if storage.links(self.relation).len() == 0 { 0 } else { u64::MAX }
    }

    #[inline]
    fn rows(self, storage: &Storage, block: Block<'_>) -> u64 {
        block.select(|at| self.matches(storage, at))
    }

    #[inline]
    fn matches(self, storage: &Storage, at: Location) -> bool {
        self.follow(storage, at.index).is_some_and(|at| self.target.matches(storage, at))
    }
}

// SAFETY: it lends what `Q` does of a target that matches, as `ACCESS` declares. That only
// reads, so one target can be lent for several rows.
unsafe impl<R: SingleTarget, Q: ReadOnly, F: QueryFilter> QueryData for Related<'_, R, Q, F> {
    type Item<'a> = Related<'a, R, Q, F>;
    type Arg<'a> = Related<'a, R, Q, F>;
    type Matcher = RelatedMatcher<(Q::Matcher, F::Matcher)>;
    type Cursor = Self::Matcher;
    type Held = ();
    const SPLIT: bool = false;

    #[inline(always)]
    fn cursor(matcher: Self::Matcher, _: &Storage, _: usize) -> Self::Matcher {
        matcher
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        let storage = row.storage;
        let at = cursor.follow(storage, row.index).expect("the row matches");
        // SAFETY: the source matches, so its target does.
        let item =
            unsafe { Q::item(Q::cursor(cursor.target.0, storage, at.table), Row::at(storage, at)) };
        Related { item, target: storage.slots.handle(at.index), condition: PhantomData }
    }

    #[inline(always)]
    unsafe fn hold(_: &Self::Cursor, _: &Row<'_>) {}

    #[inline(always)]
    unsafe fn lend<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        _: u64,
        (): &'a mut (),
    ) -> Self::Arg<'a> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(*cursor, *row) }
    }
}

// SAFETY: it lists the link, and the target's terms and filters.
unsafe impl<R, Q, F, S> DataIn<S> for Related<'_, R, Q, F>
where
    R: SingleTarget,
    Q: ReadOnly + DataIn<S>,
    F: FilterIn<S>,
    S: HasRelation<R>,
{
    const ACCESS: &'static Access = &Access::All(&[
        <Linked<R> as FilterIn<S>>::ACCESS,
        &Access::Related(S::MEMBER, &Access::All(&[Q::ACCESS, F::ACCESS])),
    ]);
    const MATCHER: Self::Matcher =
        RelatedMatcher { relation: S::INDEX, target: (Q::MATCHER, F::MATCHER) };
}

// SAFETY: it only reads.
unsafe impl<R: SingleTarget, Q: ReadOnly, F: QueryFilter> Viewable for Related<'_, R, Q, F> {
    type View<'w, 'q> = Related<'w, R, Q, F>;

    #[inline(always)]
    unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(cursor, row) }
    }
}

// SAFETY: it only reads.
unsafe impl<R: SingleTarget, Q: ReadOnly, F: QueryFilter> ReadOnly for Related<'_, R, Q, F> {}
impl<R: SingleTarget, Q: ReadOnly, F: QueryFilter> Field for Related<'_, R, Q, F> {}
