//! The choice between two terms, of which a derived enum is made.
//!
//! The numbers in the proofs are those of the contract in `term.rs`.

use super::matcher::{AnyOf, OptionalMatcher, SealedMatcher};
use super::storage::Storage;
use super::term::{DataIn, ItemField, QueryData, ReadOnly, Row};
use crate::meta::Access;

/// A term that gives `A` where that matches, and otherwise `B`. It is its own item.
#[doc(hidden)]
pub enum Either<A, B> {
    First(A),
    Second(B),
}

type Optionals<A, B> = (Option<A>, Option<B>);

// SAFETY: the term borrows from a row what one of the two does, and only if that one matches. The two
// may write the same column, so neither gives its parts to `visit_written`.
unsafe impl<A: ItemField, B: ItemField> QueryData for Either<A, B> {
    type Item<'a> = Either<A::Item<'a>, B::Item<'a>>;
    type Arg<'a> = Either<A::Arg<'a>, B::Arg<'a>>;
    type Matcher = AnyOf<(A::Matcher, B::Matcher)>;
    type Cursor = <Optionals<A, B> as QueryData>::Cursor;
    /// At most one is `Some`.
    type Loaded = <Optionals<A, B> as QueryData>::Loaded;
    const MARKS: bool = A::MARKS || B::MARKS;
    const HANDLE: bool = A::HANDLE || B::HANDLE;

    #[inline(always)]
    fn cursor(AnyOf((a, b)): Self::Matcher, storage: &Storage, table: usize) -> Self::Cursor {
        <Optionals<A, B>>::cursor((OptionalMatcher(a), OptionalMatcher(b)), storage, table)
    }

    /// A field marks only the lanes in which it was written, so the one that wasn't chosen marks none.
    #[inline(always)]
    fn mark_written(cursor: Self::Cursor, storage: &Storage, entities: &[u32], lanes: u64) {
        <Optionals<A, B>>::mark_written(cursor, storage, entities, lanes);
    }

    #[inline(always)]
    unsafe fn item<'a>((a, b): Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        // SAFETY: each term gets its own cursor (1). A row that doesn't match `A` matches `B` (2). Only
        // one of the two borrows from the row (3).
        unsafe {
            match <Option<A>>::item(a, row) {
                Some(first) => Either::First(first),
                None => Either::Second(B::item(b.inner, row)),
            }
        }
    }

    #[inline(always)]
    unsafe fn load((a, b): &Self::Cursor, row: &Row<'_>) -> Self::Loaded {
        // SAFETY: each term gets its own cursor (1), and an optional term matches any row (2). Only
        // one of the two borrows from the row (3).
        unsafe {
            match <Option<A>>::load(a, row) {
                None => (None, <Option<B>>::load(b, row)),
                first => (first, None),
            }
        }
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        cursor: &'a mut Self::Cursor,
        row: &Row<'_>,
        bit: u64,
        loaded: &'a mut Self::Loaded,
    ) -> Self::Arg<'a> {
        // SAFETY: an optional term is fetched only if it was loaded, and `load` chose only one (3).
        match unsafe { <Optionals<A, B>>::fetch(cursor, row, bit, loaded) } {
            (Some(first), _) => Either::First(first),
            (None, second) => Either::Second(second.expect("the row matches")),
        }
    }

    #[inline(always)]
    unsafe fn store(cursor: &Self::Cursor, row: &Row<'_>, loaded: &Self::Loaded) {
        // SAFETY: an optional term is stored only if it was loaded, and `load` chose only one (3).
        unsafe { <Optionals<A, B>>::store(cursor, row, loaded) }
    }
}

// SAFETY: the condition and the matcher both need either term. The set says that the two never borrow
// from one row at once. Different rows can give different terms, though, and one row's term may
// reach another row. So such borrows are in the condition too, where they conflict with all the others.
unsafe impl<S, A: ItemField + DataIn<S>, B: ItemField + DataIn<S>> DataIn<S> for Either<A, B> {
    const ACCESS: &'static Access =
        &Access::All(&[<Self as DataIn<S>>::CONDITION, &Access::Set(&[A::ACCESS, B::ACCESS])]);
    const CONDITION: &'static Access = &Access::Any(&[A::CONDITION, B::CONDITION]);
    const MATCHER: SealedMatcher<Self::Matcher> =
        SealedMatcher(AnyOf((A::MATCHER.0, B::MATCHER.0)));
}

// SAFETY: neither term writes.
unsafe impl<A: ItemField + ReadOnly, B: ItemField + ReadOnly> ReadOnly for Either<A, B> {}
impl<A: ItemField, B: ItemField> ItemField for Either<A, B> {}
