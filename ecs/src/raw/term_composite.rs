//! Terms made of terms: `Option`s and tuples.

use super::matcher::{Matcher, OptionalMatcher};
use super::schema::Members;
use super::storage::Storage;
use super::term::{ColumnPart, Columns, DataIn, Field, QueryData, ReadOnly, Row, Viewable};
use crate::collections::set_bits;
use crate::meta::Access;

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
        self.in_table && (!M::BY_ROW || self.matcher.matches(row.storage, row.place(self.table)))
    }
}

/// Passes on the parts of an optional term.
struct IfPresent<'a, C>(&'a mut C);

impl<C: Columns> Columns for IfPresent<'_, C> {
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
    type Held = Option<Q::Held>;
    const SPLIT: bool = Q::SPLIT;
    const VECTORS: bool = Q::VECTORS;
    const TOUCHES: bool = Q::TOUCHES;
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
    fn written(cursor: &mut Self::Cursor, columns: &mut impl Columns) {
        // Otherwise some rows may be another query's. A column that the table has, while
        // it lacks another of this term's, isn't ours either.
        if const { !Q::Matcher::BY_ROW && Q::Matcher::TESTS == 1 } {
            Q::written(&mut cursor.inner, &mut IfPresent(columns));
        }
    }

    #[inline(always)]
    fn touch(cursor: Self::Cursor, storage: &Storage, entities: &[u32], lanes: u64) {
        if const { !Q::TOUCHES } || !cursor.in_table {
            return;
        }
        let mut present = lanes;
        for lane in set_bits(if Q::Matcher::BY_ROW { lanes } else { 0 }) {
            let row = Row::at(storage, storage.slots.place(entities[lane]));
            present ^= u64::from(!cursor.has(&row)) << lane;
        }
        Q::touch(cursor.inner, storage, entities, present);
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        // SAFETY: the caller's promise, and the row matches.
        if cursor.has(&row) { Some(unsafe { Q::item(cursor.inner, row) }) } else { None }
    }

    #[inline(always)]
    unsafe fn hold(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Held {
        // SAFETY: the caller's promise, and the row matches.
        if cursor.has(row) { Some(unsafe { Q::hold(&cursor.inner, row) }) } else { None }
    }

    #[inline(always)]
    unsafe fn lend<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        bit: u64,
        held: &'a mut Self::Held,
    ) -> Self::Arg<'a> {
        if let Some(held) = held {
            // SAFETY: the caller's promise.
            Some(unsafe { Q::lend(&mut cursor.inner, row, bit, held) })
        } else {
            None
        }
    }

    #[inline(always)]
    unsafe fn release(cursor: &Self::Cursor, row: &Row<'_>, held: &Self::Held) {
        if let Some(held) = held {
            // SAFETY: the caller's promise.
            unsafe { Q::release(&cursor.inner, row, held) }
        }
    }
}

// SAFETY: it borrows no more than the inner term.
unsafe impl<Q: DataIn<S>, S> DataIn<S> for Option<Q> {
    const ACCESS: &'static Access = &Access::Optional(Q::ACCESS);
    const MATCHER: Self::Matcher = OptionalMatcher(Q::MATCHER);
}

// SAFETY: as for the inner term.
unsafe impl<Q: Viewable> Viewable for Option<Q> {
    type View<'w, 'q> = Option<Q::View<'w, 'q>>;

    #[inline(always)]
    unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
        // SAFETY: the caller's promise, and the row matches.
        if cursor.has(&row) { Some(unsafe { Q::view(cursor.inner, row) }) } else { None }
    }
}

// SAFETY: as for the inner term.
unsafe impl<Q: ReadOnly> ReadOnly for Option<Q> {}
impl<Q: Field> Field for Option<Q> {}

macro_rules! tuples {
    ($($term:ident $at:tt)*) => {
        // SAFETY: it borrows what its terms do, and matches only where all of them do.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: QueryData),*> QueryData for ($($term,)*) {
            type Item<'a> = ($($term::Item<'a>,)*);
            type Arg<'a> = ($($term::Arg<'a>,)*);
            type Matcher = ($($term::Matcher,)*);
            type Cursor = ($($term::Cursor,)*);
            type Held = ($($term::Held,)*);
            const PER_ENTITY: bool = false $(|| $term::PER_ENTITY)*;
            const SPLIT: bool = false $(|| $term::SPLIT)*;
            const VECTORS: bool = false $(|| $term::VECTORS)*;
            const TOUCHES: bool = false $(|| $term::TOUCHES)*;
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
            fn written(cursor: &mut Self::Cursor, columns: &mut impl Columns) {
                $($term::written(&mut cursor.$at, columns);)*
            }

            #[inline(always)]
            fn touch(cursor: Self::Cursor, storage: &Storage, entities: &[u32], lanes: u64) {
                $($term::touch(cursor.$at, storage, entities, lanes);)*
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($term::item(cursor.$at, row),)*) }
            }

            #[inline(always)]
            unsafe fn hold(cursor: &Self::Cursor, row: &Row<'_>) -> Self::Held {
                // SAFETY: the caller's promise.
                unsafe { ($($term::hold(&cursor.$at, row),)*) }
            }

            #[inline(always)]
            unsafe fn lend<'a>(cursor: &'a mut Self::Cursor, row: &Row<'_>, bit: u64, held: &'a mut Self::Held) -> Self::Arg<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($term::lend(&mut cursor.$at, row, bit, &mut held.$at),)*) }
            }

            #[inline(always)]
            unsafe fn release(cursor: &Self::Cursor, row: &Row<'_>, held: &Self::Held) {
                // SAFETY: the caller's promise.
                unsafe { $($term::release(&cursor.$at, row, &held.$at);)* }
            }
        }

        // SAFETY: it lists all of its terms.
        unsafe impl<S: Members, $($term: DataIn<S>),*> DataIn<S> for ($($term,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($term::ACCESS),*]);
            const MATCHER: Self::Matcher = ($($term::MATCHER,)*);
        }

        // SAFETY: as for its terms.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: Viewable),*> Viewable for ($($term,)*) {
            type View<'w, 'q> = ($($term::View<'w, 'q>,)*);

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: Self::Cursor, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: the caller's promise.
                unsafe { ($($term::view(cursor.$at, row),)*) }
            }
        }

        // SAFETY: as for its terms.
        unsafe impl<$($term: ReadOnly),*> ReadOnly for ($($term,)*) {}
        impl<$($term: Field),*> Field for ($($term,)*) {}
    };
}

for_each_tuple!(tuples);
