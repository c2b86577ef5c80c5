//! A query's columns as slices, block by block.

use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::component::{Component, Presence};
use super::filter::QueryFilter;
use super::iter::Both;
use super::kernel::for_each_kernel;
use super::layout::{ColumnLayout, Fieldwise, Whole};
use super::matcher::{Block, MatchedTables, Matcher};
use super::scalars::Address;
use super::scalars::{Borrow, Declared, Shared, Slicer, Split, Unique};
use super::storage::Storage;
use super::term::QueryData;
use super::term_component::ColumnCursor;
use super::world::Core;
use crate::collections::{BLOCK, lanes_between};
use crate::entity::Entity;

/// A component whose layout is named, so that programs can rely on it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no slices",
    label = "needs a named layout",
    note = "add `#[component(split)]` for a slice of each field, or `#[component(whole)]` for a slice of values"
)]
pub trait Sliceable: Component<Layout: SliceLayout<Self>> {}

/// The slices of a layout.
pub trait SliceLayout<C> {
    type Slices<'a, B: Borrow>;

    /// # Safety
    ///
    /// The `len` rows from `at` are in one block, and may be borrowed as `B` for `'a`.
    unsafe fn slices<'a, B: Borrow>(at: Address, len: usize) -> Self::Slices<'a, B>;
}

impl<C: 'static> SliceLayout<C> for Whole {
    type Slices<'a, B: Borrow> = B::Slice<'a, C>;

    #[inline]
    unsafe fn slices<'a, B: Borrow>(at: Address, len: usize) -> B::Slice<'a, C> {
        // SAFETY: the caller's promise.
        unsafe { B::slice(at.whole(), len) }
    }
}

impl<C: Split> SliceLayout<C> for Fieldwise<Declared> {
    type Slices<'a, B: Borrow> = C::Slices<'a, B>;

    #[inline]
    unsafe fn slices<'a, B: Borrow>(at: Address, len: usize) -> C::Slices<'a, B> {
        // SAFETY: the caller's promise.
        C::slices(&mut unsafe { Slicer::new(at, len) })
    }
}

/// Consecutive matching rows within one block.
#[derive(Clone, Copy)]
pub struct RowRange<'a> {
    first_row: usize,
    entities: Entities<'a>,
}

/// The entities of a block: what the term [`Entity`] gives beside the slices.
#[derive(Clone, Copy)]
pub struct Entities<'a> {
    storage: &'a Storage,
    indices: &'a [u32],
}

impl<'a> Entities<'a> {
    /// The entity whose values are at this position of the slices.
    pub fn get(&self, position: usize) -> Option<Entity> {
        Some(self.storage.slots.handle(*self.indices.get(position)?))
    }

    /// The entities, in the order of the slices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity> + use<'a> {
        let slots = &self.storage.slots;
        self.indices.iter().map(|&index| slots.handle(index))
    }
}

impl fmt::Debug for Entities<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// [`QueryData`] that can be lent as slices: [`Entity`], references to components that are
/// declared `split` or `whole`, `Option`s of those that aren't toggled, and tuples.
///
/// # Safety
///
/// Not for implementing outside this crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be lent as slices",
    note = "use `Entity`, `&C` or `&mut C`, where `C` is declared `split` or `whole`"
)]
#[allow(clippy::missing_safety_doc, reason = "as for the methods of `QueryData`")]
pub unsafe trait BlockData: QueryData {
    /// One block's slices. Terms that write are borrowed as `B`.
    #[doc(hidden)]
    type Slices<'a, B: Borrow>;
    #[doc(hidden)]
    unsafe fn slices<'a, B: Borrow>(
        cursor: Self::Cursor,
        rows: RowRange<'a>,
    ) -> Self::Slices<'a, B>;
}

macro_rules! references {
    ($($term:ty as $borrow:ty;)*) => {$(
        // SAFETY: it borrows no more than the term does.
        unsafe impl<C: Sliceable> BlockData for $term {
            type Slices<'a, B: Borrow> = <C::Layout as SliceLayout<C>>::Slices<'a, $borrow>;

            #[inline]
            unsafe fn slices<'a, B: Borrow>(column: ColumnCursor, rows: RowRange<'a>) -> Self::Slices<'a, B> {
                const { assert!(!C::Presence::SPARSE, "a sparse component has no slices") };
                let len = rows.entities.indices.len();
                // SAFETY: the caller's promise, for every row of the stretch.
                unsafe { C::Layout::slices(C::Layout::row(column.bases.0[0], rows.first_row), len) }
            }
        }
    )*};
}

references! {
    &C as Shared;
    &mut C as B;
}

// SAFETY: it borrows no component.
unsafe impl BlockData for Entity {
    type Slices<'a, B: Borrow> = Entities<'a>;

    #[inline]
    unsafe fn slices<'a, B: Borrow>((): (), rows: RowRange<'a>) -> Entities<'a> {
        rows.entities
    }
}

// SAFETY: the inner term is used only where it matches the whole table.
unsafe impl<Q: BlockData> BlockData for Option<Q> {
    type Slices<'a, B: Borrow> = Option<Q::Slices<'a, B>>;

    #[inline]
    unsafe fn slices<'a, B: Borrow>(
        cursor: Self::Cursor,
        rows: RowRange<'a>,
    ) -> Self::Slices<'a, B> {
        const {
            assert!(
                !Q::Matcher::BY_ROW,
                "an optional toggled component has no slices; drop the `Option`"
            );
        };
        // SAFETY: the caller's promise, and the table matches.
        cursor.in_table.then(|| unsafe { Q::slices(cursor.inner, rows) })
    }
}

macro_rules! tuples {
    ($($term:ident $at:tt)*) => {
        // SAFETY: as for its terms.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: BlockData),*> BlockData for ($($term,)*) {
            type Slices<'a, B: Borrow> = ($($term::Slices<'a, B>,)*);

            #[inline]
            unsafe fn slices<'a, B: Borrow>(cursor: Self::Cursor, rows: RowRange<'a>) -> Self::Slices<'a, B> {
                // SAFETY: the caller's promise.
                unsafe { ($($term::slices(cursor.$at, rows),)*) }
            }
        }
    };
}

for_each_tuple!(tuples);

/// The iterator of [`Query::blocks`](super::Query::blocks).
#[must_use = "iterators are lazy"]
pub struct Blocks<'q, Q: BlockData, F: QueryFilter = ()>(pub(super) RowRanges<'q, Q, F, Shared>);

/// The iterator of [`Query::blocks_mut`](super::Query::blocks_mut).
#[must_use = "iterators are lazy"]
pub struct BlocksMut<'q, Q: BlockData, F: QueryFilter = ()>(pub(super) RowRanges<'q, Q, F, Unique>);

/// The runs of matching rows in each block, which it lends as `B` says.
pub(super) struct RowRanges<'q, Q: BlockData, F: QueryFilter, B> {
    tables: MatchedTables<'q, Both<Q, F>>,
    block: Block<'q>,
    /// The entities of the current table's later blocks.
    later: &'q [u32],
    /// The current block's matching rows that haven't been lent.
    pending: u64,
    writes: bool,
    /// Whether the world's settings choose the tuned kernel.
    tuned: bool,
    borrow: PhantomData<B>,
}

impl<'q, Q: BlockData, F: QueryFilter, B: Borrow> RowRanges<'q, Q, F, B> {
    /// # Safety
    ///
    /// The matcher is that of `Q` and `F` in this world, whose rows may be borrowed for `'q`.
    #[inline(always)]
    pub(super) unsafe fn new(core: &'q Core, matcher: Both<Q, F>, writes: bool) -> Self {
        let block = Block { table: 0, number: 0, entities: &[] };
        Self {
            tables: MatchedTables::new(&core.storage, matcher),
            block,
            later: &[],
            pending: 0,
            writes,
            tuned: core.settings.tuned(),
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Q::Slices<'q, B>> {
        let (storage, matcher) = (self.tables.storage, self.tables.matcher);
        while self.pending == 0 {
            self.block.number += 1;
            if self.later.is_empty() {
                (self.block.table, self.later) = self.tables.next()?;
                self.block.number = 0;
            }
            (self.block.entities, self.later) = self.later.split_at(self.later.len().min(BLOCK));
            self.pending = matcher.rows(storage, self.block) & self.block.occupied();
        }
        let start = self.pending.trailing_zeros() as usize;
        let end = start + (self.pending >> start).trailing_ones() as usize;
        self.pending &= u64::MAX.unbounded_shl(end as u32);
        let entities = Entities { storage, indices: &self.block.entities[start..end] };
        let rows = RowRange { first_row: self.block.number * BLOCK + start, entities };
        let cursor = Q::cursor(matcher.0, storage, self.block.table);
        if self.writes {
            Q::touch(cursor, storage, self.block.entities, lanes_between(start, end));
        }
        // SAFETY: these rows match and come only once, and `new` was promised the rest.
        Some(unsafe { Q::slices(cursor, rows) })
    }
}

for_each_kernel! {
    unsafe fn fold_blocks[I: Iterator, A](blocks: I, init: A, f: impl FnMut(A, I::Item) -> A) -> A,
    |_| {
        let (mut total, mut f) = (init, f);
        for block in blocks {
            total = f(total, block);
        }
        total
    }
}

macro_rules! iterators {
    ($($name:ident lends $borrow:ty;)*) => {$(
        impl<'q, Q: BlockData, F: QueryFilter> Iterator for $name<'q, Q, F> {
            type Item = Q::Slices<'q, $borrow>;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                self.0.next()
            }

            #[inline]
            fn fold<A, G: FnMut(A, Self::Item) -> A>(self, init: A, f: G) -> A {
                // SAFETY: the settings choose the tuned build only on a processor that has it.
                unsafe {
                    match self.0.tuned {
                        true => fold_blocks::tuned(self, init, f),
                        false => fold_blocks::portable(self, init, f),
                    }
                }
            }
        }

        impl<Q: BlockData, F: QueryFilter> FusedIterator for $name<'_, Q, F> {}

        impl<Q: BlockData, F: QueryFilter> fmt::Debug for $name<'_, Q, F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

iterators! {
    Blocks lends Shared;
    BlocksMut lends Unique;
}
