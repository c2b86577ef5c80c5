//! The terms of a query: what each one matches, and what it lends.
//!
//! Every `unsafe fn` here has one contract. The cursor was made for the row's table, the row
//! matches, and the caller may borrow what the term's `ACCESS` says, for the lifetime that
//! it picks. A term that writes is lent each row only once. For `hold` and `release`, it is enough
//! that the row's table matches, where no list drives the query.

use core::num::NonZeroU32;

use super::layout::HiddenZero;
use super::matcher::Matcher;
use super::storage::Storage;
use crate::collections::BLOCK;
use crate::entity::{Entity, Location};
use crate::meta::Access;

/// What a query gives for each entity: a term, or a tuple of terms.
///
/// | Term | Matches | `iter` and `get` give | Systems and `for_each` get |
/// |---|---|---|---|
/// | [`Entity`] | all | `Entity` | `Entity` |
/// | `&C` | has `C` | [`Ref<C>`](crate::Ref) | `&C` |
/// | `&mut C` | has `C` | [`Mut<C>`](crate::Mut) | `&mut C` |
/// | `Ref<C>`, `Mut<C>` | has `C` | that guard | that guard |
/// | `Option<T>` | all | an `Option` of `T`'s | an `Option` of `T`'s |
/// | [`AnyState<C>`] | has `C`, even disabled | `AnyState<C>` | `AnyState<C>` |
/// | [`Related<R, Q>`] | its target matches `Q` | `Related<R, Q>` | `Related<R, Q>` |
/// | a struct that [derives](macro@crate::QueryData) it | all its fields match | the struct | the struct |
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query term",
    label = "not a term",
    note = "a term is `Entity`, `&C`, `&mut C`, `Mut<C>`, `AnyState<C>`, or an `Option` or tuple of terms",
    note = "filters go second: `Query<&C, With<D>>`"
)]
#[allow(clippy::missing_safety_doc, reason = "stated once, at the top of the file")]
pub unsafe trait QueryData {
    /// What `iter_mut` and `get_mut` give.
    type Item<'a>;
    /// What `for_each` gives.
    type Arg<'a>;

    #[doc(hidden)]
    type Matcher: Matcher;
    /// Its columns in one table.
    #[doc(hidden)]
    type Cursor: Copy;
    /// The copies of split components that an `Arg` borrows. A call that isn't inlined forces all of
    /// this into memory, so it holds nothing else.
    #[doc(hidden)]
    type Held;
    /// Whether it makes a system run for each entity. Only `()` and tuples of it don't.
    #[doc(hidden)]
    const PER_ENTITY: bool = true;
    /// Whether it may lend a split component.
    #[doc(hidden)]
    const SPLIT: bool = true;
    /// Whether it lends a component that is aligned like a SIMD vector.
    #[doc(hidden)]
    const VECTORS: bool = false;
    /// Whether `touch` has anything to do.
    #[doc(hidden)]
    const TOUCHES: bool = false;

    /// Whether it gives the entity's handle.
    #[doc(hidden)]
    const HANDLE: bool = false;

    /// Safe for any table, even one that doesn't match.
    #[doc(hidden)]
    fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor;
    /// As `cursor`, for a table that matches.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn matched_cursor(
        matcher: Self::Matcher,
        storage: &Storage,
        table: usize,
    ) -> Self::Cursor {
        Self::cursor(matcher, storage, table)
    }
    /// Shows the columns that it writes in every row that the query matches.
    #[doc(hidden)]
    #[inline(always)]
    fn written(_: &mut Self::Cursor, _: &mut impl Columns) {}
    /// Marks what was written of the entities in `lanes`, which have been held through this
    /// cursor: each tracked component under `&mut`, and under a `Mut` that was used mutably.
    /// `item` does that for itself, unless its row is `marked`.
    #[doc(hidden)]
    #[inline(always)]
    fn touch(_: Self::Cursor, _: &Storage, _entities: &[u32], _lanes: u64) {}
    #[doc(hidden)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a>;
    #[doc(hidden)]
    unsafe fn hold(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Held;
    /// Called at most once between `hold` and `release`. `bit` is the row's in the lanes of `touch`.
    #[doc(hidden)]
    unsafe fn lend<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        bit: u64,
        held: &'a mut Self::Held,
    ) -> Self::Arg<'a>;
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn release(_: &Self::Cursor, _: &Row<'_>, _: &Self::Held) {}
}

/// [`QueryData`] whose components are all in the schema `S`.
///
/// # Safety
///
/// Only the derive may implement this trait.
pub unsafe trait DataIn<S>: QueryData {
    #[doc(hidden)]
    const ACCESS: &'static Access;
    #[doc(hidden)]
    const MATCHER: Self::Matcher;
}

/// [`QueryData`] that can be read through `&Query`: all but a derived struct that writes.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes, so it has no read-only form",
    note = "use `iter_mut`, `get_mut` or `single_mut`"
)]
#[allow(clippy::missing_safety_doc, reason = "stated once, at the top of the file")]
pub unsafe trait Viewable: QueryData {
    /// What `iter` and `get` give. Terms that only read last as long as the world's borrow,
    /// `'w`; those that could write last as long as the query's, `'q`.
    type View<'w, 'q>;

    #[doc(hidden)]
    unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q>;
}

/// [`QueryData`] that writes nothing.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes, so it can't be in a view",
    label = "needs read-only terms",
    note = "use `query` or `query_filtered`, which borrow the world mutably"
)]
pub unsafe trait ReadOnly: QueryData {}

/// A term that gives a value of its own type, so that it can be a field of a query item.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a field of a query item",
    note = "write `Ref<'a, C>` for `&C` and `Mut<'a, C>` for `&mut C`, which work for every layout"
)]
pub trait Field: QueryData {}

/// One entity, as a term finds it.
#[derive(Clone, Copy)]
pub struct Row<'w> {
    pub(super) storage: &'w Storage,
    pub(super) block: usize,
    pub(crate) lane: usize,
    pub(crate) index: u32,
    /// Whether this is a row of the query's one sparse set, rather than of a table.
    pub(super) dense: bool,
    /// The generations of its block's entities, or null to look in the slots.
    pub(super) generations: *const u32,
    pub(super) zero: HiddenZero,
    /// Whether `touch` will be called for it, although it is lent by `item`.
    pub(super) marked: bool,
}

impl<'w> Row<'w> {
    #[inline(always)]
    pub(super) fn at(storage: &'w Storage, place: Location) -> Self {
        Self {
            storage,
            block: place.row / BLOCK,
            lane: place.row % BLOCK,
            index: place.index,
            dense: false,
            generations: core::ptr::null(),
            zero: HiddenZero::UNUSED,
            marked: false,
        }
    }

    #[inline(always)]
    fn handle(&self) -> Entity {
        if self.generations.is_null() {
            return self.storage.slots.handle(self.index);
        }
        // SAFETY: the pointer covers the row's block, and a live entity's generation isn't zero.
        Entity::new(self.index, unsafe {
            NonZeroU32::new_unchecked(*self.generations.add(self.lane))
        })
    }

    #[inline(always)]
    pub(super) fn place(&self, table: usize) -> Location {
        Location { index: self.index, table, row: self.block * BLOCK + self.lane }
    }
}

/// The bytes in each block of a column that one pointer reaches: the values of a whole
/// component, or a split component's scalars of one size.
#[derive(Clone, Copy)]
pub struct ColumnPart {
    /// The bytes that a row takes in the column, and in this part.
    pub(super) row_bytes: usize,
    pub(super) bytes: usize,
    pub(super) offset: usize,
    pub(super) split: bool,
    /// Whether the column has other parts.
    pub(super) mixed: bool,
    /// Whether the table may lack the column.
    pub(super) optional: bool,
}

impl ColumnPart {
    #[inline(always)]
    pub(super) fn start(&self, block: usize) -> usize {
        block * (BLOCK * self.row_bytes) + self.offset
    }
}

/// Visits the parts of columns, and may swap each pointer for an equal one.
#[doc(hidden)]
pub trait Columns {
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart);
}

// SAFETY: it reads the slots, which nothing writes while a query exists.
unsafe impl QueryData for Entity {
    type Item<'a> = Self;
    type Arg<'a> = Self;
    type Matcher = ();
    type Cursor = ();
    type Held = ();
    const SPLIT: bool = false;
    const HANDLE: bool = true;

    #[inline(always)]
    fn cursor((): (), _: &Storage, _: usize) {}

    #[inline(always)]
    unsafe fn item<'a>((): (), row: Row<'_>) -> Self::Item<'a> {
        row.storage.slots.handle(row.index)
    }

    #[inline(always)]
    unsafe fn hold((): &(), _: &Row<'_>) {}

    #[inline(always)]
    unsafe fn lend((): &mut (), row: &Row<'_>, _: u64, (): &mut ()) -> Self {
        row.handle()
    }
}

// SAFETY: it borrows no component.
unsafe impl<S> DataIn<S> for Entity {
    const ACCESS: &'static Access = Access::NOTHING;
    const MATCHER: () = ();
}

// SAFETY: it borrows no component.
unsafe impl Viewable for Entity {
    type View<'w, 'q> = Self;

    #[inline(always)]
    unsafe fn view<'w, 'q>((): (), row: Row<'_>) -> Self::View<'w, 'q> {
        row.storage.slots.handle(row.index)
    }
}

// SAFETY: it borrows no component.
unsafe impl ReadOnly for Entity {}
impl Field for Entity {}
