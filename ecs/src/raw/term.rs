//! The traits of query terms, and the terms that are made of other terms.
//!
//! Every `unsafe fn` of these traits has one contract:
//! 1. The cursor was made for the row's table, by a matcher for the schema of the row's storage.
//! 2. The row matches the term. For `load` and `store` it is enough that the row's table matches,
//!    unless a list of entities drives the query.
//! 3. The caller may borrow from the row what the term's `ACCESS` declares, for the lifetime that
//!    the caller picks. So a term that writes has no other live borrow of that row.
//!
//! A kernel calls `load`, `fetch` and `store` for each row, in that order. An iterator calls `item`
//! or `view`.

use core::num::NonZeroU32;

use super::layout::HiddenZero;
use super::matcher::{Matcher, OptionalMatcher, SealedMatcher};
use super::schema::Members;
use super::storage::Storage;
use crate::collections::{BLOCK, set_bits};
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
/// | [`AnyState<C>`](crate::AnyState) | has `C`, even disabled | `AnyState<C>` | `AnyState<C>` |
/// | [`Related<R, Q>`](crate::Related) | its target matches `Q` | `Related<R, Q>` | `Related<R, Q>` |
/// | [`Satisfies<F>`](crate::Satisfies) | all | `Satisfies<F>` | `Satisfies<F>` |
/// | a struct that [derives](macro@crate::QueryData) it | all its fields match | the struct | the struct |
/// | an enum that derives it | all the fields of a variant match | the first such variant | the first such variant |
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
    /// The term's columns in one table.
    #[doc(hidden)]
    type Cursor: Copy;
    /// The copies of split components that an `Arg` borrows. A call that isn't inlined forces this
    /// whole value into memory, so it holds nothing else.
    #[doc(hidden)]
    type Loaded;
    /// Whether the term makes a system run for each entity. Only `()` and tuples of `()` don't.
    #[doc(hidden)]
    const PER_ENTITY: bool = true;
    /// Whether the term may have a split component.
    #[doc(hidden)]
    const SPLIT: bool = true;
    /// Whether the term has a component that is aligned like a SIMD vector.
    #[doc(hidden)]
    const VECTORS: bool = false;
    /// Whether the term writes a tracked component, so that `mark_written` has work to do.
    #[doc(hidden)]
    const MARKS: bool = false;
    /// Whether the term gives the entity's handle.
    #[doc(hidden)]
    const HANDLE: bool = false;

    /// A cursor for any table, even one that doesn't match.
    #[doc(hidden)]
    fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor;
    /// As `cursor`, with no bounds checks. The table must match.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn matched_cursor(of: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor {
        Self::cursor(of, storage, table)
    }
    /// Visits the parts of the columns that the term writes in every row that the query matches.
    #[doc(hidden)]
    #[inline(always)]
    fn visit_written(_: &mut Self::Cursor, _: &mut impl PartVisitor) {}
    /// Marks the tracked components of the entities in `lanes` as changed: each one that was fetched
    /// as `&mut`, or as a `Mut` that was used mutably. `item` does that itself, unless its row is `marked`.
    #[doc(hidden)]
    #[inline(always)]
    fn mark_written(_: Self::Cursor, _: &Storage, _entities: &[u32], _lanes: u64) {}
    #[doc(hidden)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a>;
    /// Copies the row's split components out of their columns.
    #[doc(hidden)]
    unsafe fn load(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Loaded;
    /// Called at most once between `load` and `store`. `bit` stands for the row in `mark_written`.
    #[doc(hidden)]
    unsafe fn fetch<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        bit: u64,
        loaded: &'a mut Self::Loaded,
    ) -> Self::Arg<'a>;
    /// Copies the split components that the term writes back to their columns.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn store(_: &Self::Cursor, _: &Row<'_>, _: &Self::Loaded) {}
}

/// The items of [`QueryData`] for a term that gives a kernel what it gives an iterator.
macro_rules! fetch_as_item {
    ($item:ty) => {
        type Arg<'a> = $item;
        type Loaded = ();

        #[inline(always)]
        unsafe fn load(_: &Self::Cursor, _: &Row<'_>) {}

        #[inline(always)]
        unsafe fn fetch<'a>(
            cursor: &'a mut Self::Cursor,
            row: &Row<'_>,
            _: u64,
            (): &'a mut (),
        ) -> Self::Arg<'a> {
            // SAFETY: `item` has the contract of `fetch`, and gets the same cursor and row.
            unsafe { Self::item(*cursor, *row) }
        }
    };
}

/// Implements the other traits of a term that only reads, and whose item is its own type.
macro_rules! read_only_term {
    ([$($generics:tt)*] $term:ty, $view:ty) => {
        // SAFETY: the term only reads, so its item can be shared for as long as the world is.
        unsafe impl<$($generics)*> Viewable for $term {
            type View<'w, 'q> = $view;
            type ReadOnly<'t> = Self;

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: `item` has the contract of `view`, and gets the same cursor and row.
                unsafe { Self::item(cursor, row) }
            }
        }

        // SAFETY: the macro is used only for terms whose `ACCESS` has no write.
        unsafe impl<$($generics)*> ReadOnly for $term {}
        impl<$($generics)*> ItemField for $term {}
    };
}

pub(super) use {fetch_as_item, read_only_term};

/// [`QueryData`] whose components are all in the schema `S`.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query term for the schema `{S}`",
    label = "not a term",
    note = "take a component as `&C` or `&mut C`, and a relation with `Related<R, Q>` or the filter `Linked<R>`",
    note = "if it is a type parameter, add the bound `{Self}: ecs::DataIn<{S}>`"
)]
pub unsafe trait DataIn<S>: QueryData {
    #[doc(hidden)]
    const ACCESS: &'static Access;
    /// As `ACCESS`, but it may have a test in place of a borrow from the entity's own row. It keeps
    /// every borrow from another entity.
    #[doc(hidden)]
    const CONDITION: &'static Access = Self::ACCESS;
    #[doc(hidden)]
    const MATCHER: SealedMatcher<Self::Matcher>;
}

/// [`QueryData`] that can be read through `&Query`: all but a derived item that writes.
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
    /// The terms of [`Query::as_readonly`](crate::Query::as_readonly): `&'t C` for `&mut C`, and
    /// `Ref<'t, C>` for `Mut<C>`. A term's own lifetime borrows nothing, so `'t` can be any.
    type ReadOnly<'t>: ReadOnly<Matcher = Self::Matcher> + Viewable;

    #[doc(hidden)]
    unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q>;
}

/// [`QueryData`] that writes nothing.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query term",
    label = "needs read-only terms, such as `&C`",
    note = "to write, use `query` or `query_filtered`, which borrow the world mutably"
)]
pub unsafe trait ReadOnly: QueryData {}

/// A term that gives a value of its own type, so that it can be a field of a query item.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a field of a query item",
    note = "write `Ref<'a, C>` for `&C` and `Mut<'a, C>` for `&mut C`, which work for every layout"
)]
pub trait ItemField: QueryData {}

/// One entity, as a term finds it.
#[derive(Clone, Copy)]
pub struct Row<'w> {
    pub(super) storage: &'w Storage,
    pub(super) block: usize,
    pub(super) lane: usize,
    pub(super) index: u32,
    /// Whether this is a row of the query's one sparse set, rather than of a table.
    pub(super) dense: bool,
    /// The generations of the block's entities, or null to look in the slots.
    pub(super) generations: *const u32,
    pub(super) zero: HiddenZero,
    /// Whether `mark_written` will be called for the row, although `item` fetches it.
    pub(super) marked: bool,
}

impl<'w> Row<'w> {
    #[inline(always)]
    pub(super) fn at(storage: &'w Storage, at: Location) -> Self {
        Self {
            storage,
            block: at.row / BLOCK,
            lane: at.row % BLOCK,
            index: at.index,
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
    pub(super) fn location(&self, table: usize) -> Location {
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
pub trait PartVisitor {
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart);
}

// SAFETY: the term reads only the slots, which nothing writes while a query exists.
unsafe impl QueryData for Entity {
    type Item<'a> = Self;
    type Arg<'a> = Self;
    type Matcher = ();
    type Cursor = ();
    type Loaded = ();
    const SPLIT: bool = false;
    const HANDLE: bool = true;

    #[inline(always)]
    fn cursor((): (), _: &Storage, _: usize) {}

    #[inline(always)]
    unsafe fn item<'a>((): (), row: Row<'_>) -> Self::Item<'a> {
        row.storage.slots.handle(row.index)
    }

    #[inline(always)]
    unsafe fn load((): &(), _: &Row<'_>) {}

    #[inline(always)]
    unsafe fn fetch((): &mut (), row: &Row<'_>, _: u64, (): &mut ()) -> Self {
        row.handle()
    }
}

// SAFETY: the term borrows no component, and matches every entity.
unsafe impl<S> DataIn<S> for Entity {
    const ACCESS: &'static Access = Access::NOTHING;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;
}

read_only_term!([] Entity, Self);

/// The cursor of an optional term.
#[derive(Clone, Copy)]
pub struct OptionalCursor<C, M> {
    pub(super) inner: C,
    matcher: M,
    table: usize,
    pub(super) in_table: bool,
}

impl<C, M: Matcher> OptionalCursor<C, M> {
    #[inline(always)]
    fn has(&self, row: &Row<'_>) -> bool {
        self.in_table && (!M::BY_ROW || self.matcher.matches(row.storage, row.location(self.table)))
    }
}

/// Passes on the parts of an optional term.
struct IfPresent<'a, C>(&'a mut C);

impl<C: PartVisitor> PartVisitor for IfPresent<'_, C> {
    #[inline(always)]
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart) {
        self.0.visit(base, ColumnPart { optional: true, ..part });
    }
}

// SAFETY: the inner term is used only for rows that it matches.
unsafe impl<Q: QueryData> QueryData for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type Arg<'a> = Option<Q::Arg<'a>>;
    type Matcher = OptionalMatcher<Q::Matcher>;
    type Cursor = OptionalCursor<Q::Cursor, Q::Matcher>;
    type Loaded = Option<Q::Loaded>;
    const SPLIT: bool = Q::SPLIT;
    const VECTORS: bool = Q::VECTORS;
    const MARKS: bool = Q::MARKS;
    const HANDLE: bool = Q::HANDLE;

    #[inline(always)]
    fn cursor(
        OptionalMatcher(matcher): Self::Matcher,
        storage: &Storage,
        table: usize,
    ) -> Self::Cursor {
        let in_table = matcher.tables(storage, table / 64) >> (table % 64) & 1 != 0;
        OptionalCursor { inner: Q::cursor(matcher, storage, table), matcher, table, in_table }
    }

    #[inline(always)]
    fn visit_written(cursor: &mut Self::Cursor, columns: &mut impl PartVisitor) {
        // With any other matcher, a column can have rows that the inner term doesn't match, and
        // another query may be borrowing those rows.
        if const { !Q::Matcher::BY_ROW && Q::Matcher::TESTS == 1 } {
            Q::visit_written(&mut cursor.inner, &mut IfPresent(columns));
        }
    }

    #[inline(always)]
    fn mark_written(cursor: Self::Cursor, storage: &Storage, entities: &[u32], lanes: u64) {
        if const { !Q::MARKS } || !cursor.in_table {
            return;
        }
        let mut present = lanes;
        for lane in set_bits(if Q::Matcher::BY_ROW { lanes } else { 0 }) {
            let row = Row::at(storage, storage.slots.location(entities[lane]));
            present ^= u64::from(!cursor.has(&row)) << lane;
        }
        Q::mark_written(cursor.inner, storage, entities, present);
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        // SAFETY: `has` shows that the row matches the inner term (2), whose access this term declares (3).
        if cursor.has(&row) { Some(unsafe { Q::item(cursor.inner, row) }) } else { None }
    }

    #[inline(always)]
    unsafe fn load(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Loaded {
        // SAFETY: `has` shows that the row matches the inner term (2), whose access this term declares (3).
        if cursor.has(row) { Some(unsafe { Q::load(&cursor.inner, row) }) } else { None }
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        bit: u64,
        loaded: &'a mut Self::Loaded,
    ) -> Self::Arg<'a> {
        if let Some(loaded) = loaded {
            // SAFETY: `load` gave `Some` only if the row matches the inner term (2).
            Some(unsafe { Q::fetch(&mut cursor.inner, row, bit, loaded) })
        } else {
            None
        }
    }

    #[inline(always)]
    unsafe fn store(cursor: &Self::Cursor, row: &Row<'_>, loaded: &Self::Loaded) {
        if let Some(loaded) = loaded {
            // SAFETY: `load` gave `Some` only if the row matches the inner term (2).
            unsafe { Q::store(&cursor.inner, row, loaded) }
        }
    }
}

// SAFETY: the access and the matcher wrap those of the inner term, which borrows all that this one does.
unsafe impl<Q: DataIn<S>, S> DataIn<S> for Option<Q> {
    const ACCESS: &'static Access = &Access::Optional(Q::ACCESS);
    const CONDITION: &'static Access = &Access::Optional(Q::CONDITION);
    const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(OptionalMatcher(Q::MATCHER.0));
}

// SAFETY: the view holds only the inner term's view.
unsafe impl<Q: Viewable> Viewable for Option<Q> {
    type View<'w, 'q> = Option<Q::View<'w, 'q>>;
    type ReadOnly<'t> = Option<Q::ReadOnly<'t>>;

    #[inline(always)]
    unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
        // SAFETY: `has` shows that the row matches the inner term (2), whose access this term declares (3).
        if cursor.has(&row) { Some(unsafe { Q::view(cursor.inner, row) }) } else { None }
    }
}

// SAFETY: the term writes only what the inner term does, which is nothing.
unsafe impl<Q: ReadOnly> ReadOnly for Option<Q> {}
impl<Q: ItemField> ItemField for Option<Q> {}

macro_rules! tuples {
    ($($term:ident $at:tt)*) => {
        // SAFETY: a tuple borrows what its terms do, and matches only where all of them do.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: QueryData),*> QueryData for ($($term,)*) {
            type Item<'a> = ($($term::Item<'a>,)*);
            type Arg<'a> = ($($term::Arg<'a>,)*);
            type Matcher = ($($term::Matcher,)*);
            type Cursor = ($($term::Cursor,)*);
            type Loaded = ($($term::Loaded,)*);
            const PER_ENTITY: bool = false $(|| $term::PER_ENTITY)*;
            const SPLIT: bool = false $(|| $term::SPLIT)*;
            const VECTORS: bool = false $(|| $term::VECTORS)*;
            const MARKS: bool = false $(|| $term::MARKS)*;
            const HANDLE: bool = false $(|| $term::HANDLE)*;

            #[inline(always)]
            fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor {
                ($($term::cursor(matcher.$at, storage, table),)*)
            }

            #[inline(always)]
            unsafe fn matched_cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor {
                // SAFETY: a table that matches the tuple matches each term.
                unsafe { ($($term::matched_cursor(matcher.$at, storage, table),)*) }
            }

            #[inline(always)]
            fn visit_written(cursor: &mut Self::Cursor, columns: &mut impl PartVisitor) {
                $($term::visit_written(&mut cursor.$at, columns);)*
            }

            #[inline(always)]
            fn mark_written(cursor: Self::Cursor, storage: &Storage, entities: &[u32], lanes: u64) {
                $($term::mark_written(cursor.$at, storage, entities, lanes);)*
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
                // SAFETY: each term gets its own cursor (1), and matches where the tuple does (2). The
                // checks refuse a tuple whose terms alias (3).
                unsafe { ($($term::item(cursor.$at, row),)*) }
            }

            #[inline(always)]
            unsafe fn load(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Loaded {
                // SAFETY: each term gets its own cursor (1), and matches where the tuple does (2). The
                // checks refuse a tuple whose terms alias (3).
                unsafe { ($($term::load(&cursor.$at, row),)*) }
            }

            #[inline(always)]
            unsafe fn fetch<'a>(cursor: &'a mut Self::Cursor, row: &Row<'_>, bit: u64, loaded: &'a mut Self::Loaded) -> Self::Arg<'a> {
                // SAFETY: each term gets its own cursor (1), and matches where the tuple does (2). The
                // checks refuse a tuple whose terms alias (3).
                unsafe { ($($term::fetch(&mut cursor.$at, row, bit, &mut loaded.$at),)*) }
            }

            #[inline(always)]
            unsafe fn store(cursor: &Self::Cursor, row: &Row<'_>, loaded: &Self::Loaded) {
                // SAFETY: each term gets its own cursor (1), and matches where the tuple does (2). The
                // checks refuse a tuple whose terms alias (3).
                unsafe { $($term::store(&cursor.$at, row, &loaded.$at);)* }
            }
        }

        // SAFETY: the access and the matcher each list all of the terms.
        unsafe impl<S: Members, $($term: DataIn<S>),*> DataIn<S> for ($($term,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($term::ACCESS),*]);
            const CONDITION: &'static Access = &Access::All(&[$($term::CONDITION),*]);
            const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(($($term::MATCHER.0,)*));
        }

        // SAFETY: the view holds only the views of the terms.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: Viewable),*> Viewable for ($($term,)*) {
            type View<'w, 'q> = ($($term::View<'w, 'q>,)*);
            type ReadOnly<'t> = ($($term::ReadOnly<'t>,)*);

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: each term gets its own cursor (1), and matches where the tuple does (2). The
                // checks refuse a tuple whose terms alias (3).
                unsafe { ($($term::view(cursor.$at, row),)*) }
            }
        }

        // SAFETY: none of the terms writes.
        unsafe impl<$($term: ReadOnly),*> ReadOnly for ($($term,)*) {}
        impl<$($term: ItemField),*> ItemField for ($($term,)*) {}
    };
}

for_each_tuple!(tuples);

/// A struct that stands for the tuple of its fields, or an enum that stands for a choice of tuples.
#[doc(hidden)]
pub trait NamedTerm {
    type Fields: QueryData;
    /// The type, with `'a` for its lifetime.
    type WithLifetime<'a>;
    fn from_item<'a>(fields: <Self::Fields as QueryData>::Item<'a>) -> Self::WithLifetime<'a>;
    fn from_arg<'a>(fields: <Self::Fields as QueryData>::Arg<'a>) -> Self::WithLifetime<'a>;
}

/// Makes a [`NamedTerm`] a term. A blanket impl would overlap those for references. Each
/// associated type is named with its trait, since an enum may have a variant of that name.
///
/// SAFETY: each impl passes its arguments on to the impl for the tuple of the fields, which has the
/// same contract, and declares that tuple's access and matcher.
#[doc(hidden)]
#[macro_export]
macro_rules! __named_term {
    ([$($generics:tt)*] $term:ty where [$($bounds:tt)*]) => {
        use $crate::__private::{DataIn as __DataIn, NamedTerm as __Named, QueryData as __Data, Row as __Row};

        unsafe impl<$($generics)*> __Data for $term where $($bounds)* {
            type Item<'__a> = <Self as __Named>::WithLifetime<'__a>;
            type Arg<'__a> = <Self as __Named>::WithLifetime<'__a>;
            type Matcher = <<Self as __Named>::Fields as __Data>::Matcher;
            type Cursor = <<Self as __Named>::Fields as __Data>::Cursor;
            type Loaded = <<Self as __Named>::Fields as __Data>::Loaded;
            const MARKS: ::core::primitive::bool = <<Self as __Named>::Fields as __Data>::MARKS;
            const HANDLE: ::core::primitive::bool = <<Self as __Named>::Fields as __Data>::HANDLE;

            #[inline(always)]
            fn cursor(matcher: <Self as __Data>::Matcher, storage: &$crate::__private::Storage, table: ::core::primitive::usize) -> <Self as __Data>::Cursor {
                <<Self as __Named>::Fields as __Data>::cursor(matcher, storage, table)
            }

            #[inline(always)]
            fn visit_written(cursor: &mut <Self as __Data>::Cursor, columns: &mut impl $crate::__private::PartVisitor) {
                <<Self as __Named>::Fields as __Data>::visit_written(cursor, columns);
            }

            #[inline(always)]
            fn mark_written(cursor: <Self as __Data>::Cursor, storage: &$crate::__private::Storage, entities: &[::core::primitive::u32], lanes: ::core::primitive::u64) {
                <<Self as __Named>::Fields as __Data>::mark_written(cursor, storage, entities, lanes);
            }

            #[inline(always)]
            unsafe fn item<'__a>(cursor: <Self as __Data>::Cursor, row: __Row<'_>) -> <Self as __Data>::Item<'__a> {
                <Self as __Named>::from_item(unsafe { <<Self as __Named>::Fields as __Data>::item(cursor, row) })
            }

            #[inline(always)]
            unsafe fn load(cursor: &<Self as __Data>::Cursor, row: &__Row<'_>) -> <Self as __Data>::Loaded {
                unsafe { <<Self as __Named>::Fields as __Data>::load(cursor, row) }
            }

            #[inline(always)]
            unsafe fn fetch<'__a>(cursor: &'__a mut <Self as __Data>::Cursor, row: &__Row<'_>, bit: ::core::primitive::u64, loaded: &'__a mut <Self as __Data>::Loaded) -> <Self as __Data>::Arg<'__a> {
                <Self as __Named>::from_arg(unsafe { <<Self as __Named>::Fields as __Data>::fetch(cursor, row, bit, loaded) })
            }

            #[inline(always)]
            unsafe fn store(cursor: &<Self as __Data>::Cursor, row: &__Row<'_>, loaded: &<Self as __Data>::Loaded) {
                unsafe { <<Self as __Named>::Fields as __Data>::store(cursor, row, loaded) }
            }
        }

        unsafe impl<$($generics)* __S> __DataIn<__S> for $term
        where
            <Self as __Named>::Fields: __DataIn<__S>,
            $($bounds)*
        {
            const ACCESS: &'static $crate::__private::Access = <<Self as __Named>::Fields as __DataIn<__S>>::ACCESS;
            const CONDITION: &'static $crate::__private::Access = <<Self as __Named>::Fields as __DataIn<__S>>::CONDITION;
            const MATCHER: $crate::__private::SealedMatcher<<Self as __Data>::Matcher> = <<Self as __Named>::Fields as __DataIn<__S>>::MATCHER;
        }

        unsafe impl<$($generics)*> $crate::ReadOnly for $term
        where
            for<'__y> <Self as __Named>::Fields: $crate::ReadOnly,
            $($bounds)*
        {
        }

        unsafe impl<$($generics)*> $crate::Viewable for $term
        where
            for<'__y> <Self as __Named>::Fields: $crate::ReadOnly,
            $($bounds)*
        {
            type View<'__w, '__q> = <Self as __Named>::WithLifetime<'__w>;
            type ReadOnly<'__t> = Self;

            #[inline(always)]
            unsafe fn view<'__w, '__q>(cursor: <Self as __Data>::Cursor, row: __Row<'_>) -> <Self as $crate::Viewable>::View<'__w, '__q> {
                unsafe { <Self as __Data>::item(cursor, row) }
            }
        }

        impl<$($generics)*> $crate::__private::ItemField for $term where $($bounds)* {}

        $crate::__term_as_parameter!([$($generics)*] $term where [$($bounds)*]);
    };
}
