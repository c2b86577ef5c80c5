//! A query's columns as slices, block by block.

use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::component::{Component, Presence};
use super::fetch::ColumnCursor;
use super::filter::QueryFilter;
use super::iter::Both;
use super::kernel::for_each_kernel;
use super::layout::{ColumnLayout, Fieldwise, Whole};
use super::matcher::{Block, MatchedTables, Matcher};
use super::scalars::{Address, Borrow, Declared, Shared, Slicer, Split, Unique};
use super::storage::Storage;
use super::term::QueryData;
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
        // SAFETY: a whole column has the `len` values one after another, and they may be borrowed as `B`.
        unsafe { B::slice(at.whole(), len) }
    }
}

impl<C: Split> SliceLayout<C> for Fieldwise<Declared> {
    type Slices<'a, B: Borrow> = C::Slices<'a, B>;

    #[inline]
    unsafe fn slices<'a, B: Borrow>(at: Address, len: usize) -> C::Slices<'a, B> {
        // SAFETY: the `len` rows are in one block, so each scalar's values are one after another, and
        // the rows may be borrowed as `B`.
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
#[allow(
    clippy::missing_safety_doc,
    reason = "the contract in `term.rs`, for each row of the range"
)]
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
        // SAFETY: the slices borrow only `C`, and mutably only if the term writes.
        unsafe impl<C: Sliceable> BlockData for $term {
            type Slices<'a, B: Borrow> = <C::Layout as SliceLayout<C>>::Slices<'a, $borrow>;

            #[inline]
            unsafe fn slices<'a, B: Borrow>(column: ColumnCursor, rows: RowRange<'a>) -> Self::Slices<'a, B> {
                const { assert!(!C::Presence::SPARSE, "a sparse component has no slices") };
                let len = rows.entities.indices.len();
                if let Some(&first) = rows.entities.indices.first() {
                    column.record_borrow(rows.entities.storage, first, <$borrow>::MUTABLE);
                }
                // SAFETY: the rows are in one block of this column, match, and may be borrowed as the term does.
                unsafe { C::Layout::slices(C::Layout::row(column.bases.0[0], rows.first_row), len) }
            }
        }
    )*};
}

references! {
    &C as Shared;
    &mut C as B;
}

// SAFETY: the slices borrow no component.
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
        // SAFETY: without `BY_ROW`, the inner term matches every row of a table that it matches.
        cursor.in_table.then(|| unsafe { Q::slices(cursor.inner, rows) })
    }
}

macro_rules! tuples {
    ($($term:ident $at:tt)*) => {
        // SAFETY: the slices borrow what the terms' slices do.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($term: BlockData),*> BlockData for ($($term,)*) {
            type Slices<'a, B: Borrow> = ($($term::Slices<'a, B>,)*);

            #[inline]
            unsafe fn slices<'a, B: Borrow>(cursor: Self::Cursor, rows: RowRange<'a>) -> Self::Slices<'a, B> {
                // SAFETY: each term gets its own cursor, and matches where the tuple does. The checks
                // refuse a tuple whose terms alias.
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

/// The runs of matching rows in each block, to be borrowed as `B` says.
pub(super) struct RowRanges<'q, Q: BlockData, F: QueryFilter, B> {
    tables: MatchedTables<'q, Both<Q, F>>,
    block: Block<'q>,
    /// The entities of the current table's later blocks.
    later: &'q [u32],
    /// The current block's matching rows that are in no range yet.
    pending: u64,
    /// Whether the world's settings choose the tuned kernel.
    tuned: bool,
    borrow: PhantomData<B>,
}

impl<'q, Q: BlockData, F: QueryFilter, B: Borrow> RowRanges<'q, Q, F, B> {
    /// # Safety
    ///
    /// The matcher is that of `Q` and `F` in this world, whose rows may be borrowed for `'q`.
    #[inline(always)]
    pub(super) unsafe fn new(core: &'q Core, matcher: Both<Q, F>) -> Self {
        let block = Block { table: 0, number: 0, entities: &[] };
        Self {
            tables: MatchedTables::new(&core.storage, matcher),
            block,
            later: &[],
            pending: 0,
            tuned: core.tuned(),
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
        if B::MUTABLE {
            Q::mark_written(cursor, storage, self.block.entities, lanes_between(start, end));
        }
        // SAFETY: the cursor is for the rows' table, and the rows match and come only once. By the
        // contract of `new`, they may be borrowed for `'q`.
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

        opaque_debug!($name<'_, Q: BlockData, F: QueryFilter>);
    )*};
}

iterators! {
    Blocks lends Shared;
    BlocksMut lends Unique;
}
