//! The terms for one enabled component: `&C`, `&mut C`, `Ref<C>` and `Mut<C>`.

use super::component::{Component, Presence};
use super::guard::{Mark, Mut, Ref};
use super::layout::{ColumnLayout, Never};
use super::matcher::ComponentMatcher;
use super::scalars::{Address, Bases};
use super::schema::Has;
use super::storage::Storage;
use super::term::{ColumnPart, Columns, DataIn, Field, QueryData, ReadOnly, Row, Viewable};
use crate::meta::{Access, ENABLED, Mode};

/// One component's column in one table.
#[derive(Clone, Copy)]
pub struct ColumnCursor {
    pub(super) bases: Bases,
    pub(super) component: usize,
    pub(super) table: usize,
    /// The lanes whose `Mut` has been used mutably, if the component is tracked.
    written: u64,
}

impl ColumnCursor {
    #[inline(always)]
    pub(super) fn new<P: Presence, const STATES: u8>(
        of: ComponentMatcher<P, STATES>,
        storage: &Storage,
        table: usize,
    ) -> Self {
        let table = if P::SPARSE { 0 } else { table };
        let bases = Bases::of(of.store(storage).column(table));
        Self { bases, component: of.index, table, written: 0 }
    }

    #[inline(always)]
    pub(super) unsafe fn address<C: Component>(&self, row: &Row<'_>) -> Address {
        // SAFETY: the row is in this column, or its entity is in this set.
        unsafe {
            if const { C::Presence::SPARSE } && !row.dense {
                let set = &row.storage.stores[self.component].sparse;
                C::Layout::row(self.bases.0[0], set.row(row.index).expect("the row matches"))
            } else {
                C::Layout::address(&self.bases, row.block, row.lane)
            }
        }
    }

    #[inline(always)]
    fn visit_parts<C: Component>(&mut self, columns: &mut impl Columns) {
        macro_rules! visit {
            ($($size:literal)*) => {$(
                if const { C::Layout::PARTS.1[$size] != 0 } {
                    columns.visit(&mut self.bases.0[$size], const { part::<C>($size) });
                }
            )*};
        }
        visit!(0 1 2 3);
    }

    /// The guard of an iterator. A term that is `eager` counts as written even if it is only read.
    #[inline(always)]
    unsafe fn guard<'a, C: Component>(&self, row: &Row<'_>, eager: bool) -> Mut<'a, C> {
        let mut mark = Mark::None;
        if const { C::TRACKED } && !(eager && row.marked) {
            mark = Mark::Shared(&row.storage.stores[self.component].tracker().dirty, row.index);
        }
        // SAFETY: the caller's promise, under which the world stays borrowed.
        unsafe {
            if eager {
                core::mem::replace(&mut mark, Mark::None).set::<C>();
            }
            let never = Never::at(row.zero, row.lane, self.component);
            Mut::new(self.address::<C>(row), mark, never)
        }
    }
}

const fn part<C: Component>(size: usize) -> ColumnPart {
    let (offsets, bytes) = C::Layout::PARTS;
    let mixed = bytes[size] != bytes[0] + bytes[1] + bytes[2] + bytes[3];
    let (row_bytes, split) = (C::Layout::ROW_BYTES, C::Layout::SPLIT);
    ColumnPart {
        row_bytes,
        bytes: bytes[size],
        offset: offsets[size],
        split,
        mixed,
        optional: false,
    }
}

macro_rules! guard {
    (Ref, $column:ident, $row:ident, $eager:literal) => {
        Ref::new($column.address::<C>(&$row))
    };
    (Mut, $column:ident, $row:ident, $eager:literal) => {
        $column.guard(&$row, $eager)
    };
}

/// Implements a term for one enabled component. `$lent` is how `for_each` gets it, and
/// `$eager` whether lending it counts as a write.
macro_rules! component_term {
    ($term:ty, $mode:ident, $item:ident, $view:lifetime, $arg:ty, |$at:ident, $held:ident, $mark:ident| $lent:expr, $eager:literal) => {
        // SAFETY: it lends `C` in the mode that `ACCESS` declares.
        unsafe impl<C: Component> QueryData for $term {
            type Item<'a> = $item<'a, C>;
            type Arg<'a> = $arg;
            type Matcher = ComponentMatcher<C::Presence, ENABLED>;
            type Cursor = ColumnCursor;
            type Held = <C::Layout as ColumnLayout<C>>::Local;
            const SPLIT: bool = C::Layout::SPLIT;
            const VECTORS: bool = align_of::<C>() >= 16;
            const TOUCHES: bool = matches!(Mode::$mode, Mode::Write) && C::TRACKED;

            #[inline(always)]
            fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> ColumnCursor {
                ColumnCursor::new(matcher, storage, table)
            }

            #[inline(always)]
            unsafe fn matched_cursor(
                of: Self::Matcher,
                storage: &Storage,
                table: usize,
            ) -> ColumnCursor {
                let table = if const { C::Presence::SPARSE } { 0 } else { table };
                // SAFETY: a table that matches has the column, as a sparse store has column 0.
                let bases = Bases::of(unsafe { of.store(storage).column_of(table) });
                ColumnCursor { bases, component: of.index, table, written: 0 }
            }

            #[inline(always)]
            fn written(cursor: &mut ColumnCursor, columns: &mut impl Columns) {
                if const { matches!(Mode::$mode, Mode::Write) && !C::Presence::SPARSE } {
                    cursor.visit_parts::<C>(columns);
                }
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: ColumnCursor, row: Row<'_>) -> $item<'a, C> {
                // SAFETY: the caller's promise.
                unsafe { guard!($item, cursor, row, $eager) }
            }

            #[inline(always)]
            fn touch(cursor: ColumnCursor, storage: &Storage, entities: &[u32], lanes: u64) {
                let lanes = if $eager { lanes } else { lanes & cursor.written };
                if const { Self::TOUCHES } {
                    storage.mark_lanes(cursor.component, entities, lanes);
                }
            }

            #[inline(always)]
            unsafe fn hold(cursor: &ColumnCursor, row: &Row<'_>) -> Self::Held {
                // SAFETY: the caller's promise.
                unsafe { C::Layout::fetch(cursor.address::<C>(row)) }
            }

            #[inline(always)]
            unsafe fn lend<'a>(
                cursor: &'a mut ColumnCursor,
                row: &Row<'_>,
                bit: u64,
                $held: &'a mut Self::Held,
            ) -> $arg {
                // SAFETY: the row stays borrowed for as long as it is held.
                unsafe {
                    let ($at, $mark) =
                        (cursor.address::<C>(row), Mark::Lane(&raw mut cursor.written, bit));
                    $lent
                }
            }

            #[inline(always)]
            unsafe fn release(cursor: &ColumnCursor, row: &Row<'_>, held: &Self::Held) {
                if const { matches!(Mode::$mode, Mode::Write) && C::Layout::SPLIT } {
                    let never = Never::at(row.zero, row.lane, cursor.component);
                    // SAFETY: the row is still borrowed mutably.
                    unsafe { C::Layout::write_back(cursor.address::<C>(row), held, never) }
                }
            }
        }

        // SAFETY: both name the index that `Has` vouches for.
        unsafe impl<C: Component, S: Has<C>> DataIn<S> for $term {
            const ACCESS: &'static Access = &{
                // Type inference can name a relation's stand-in, which no entity ever holds.
                assert!(C::ROLE.linking().is_none(), "read a relation with `Links` or `Related`");
                Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::$mode }
            };
            const MATCHER: Self::Matcher = ComponentMatcher::new(S::INDEX);
        }

        // SAFETY: it only reads, and no longer than the query is borrowed if that can write.
        unsafe impl<C: Component> Viewable for $term {
            type View<'w, 'q> = Ref<$view, C>;

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: ColumnCursor, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: the caller's promise.
                unsafe { Ref::new(cursor.address::<C>(&row)) }
            }
        }
    };
}

component_term!(&C, Read, Ref, 'w, &'a C, |at, held, _mark| &*C::Layout::locate(at.whole(), held), false);
component_term!(&mut C, Write, Mut, 'q, &'a mut C, |at, held, _mark| &mut *C::Layout::locate(at.whole(), held), true);
component_term!(Ref<'_, C>, Read, Ref, 'w, Ref<'a, C>, |at, held, _mark| Ref::of_copy(at, held), false);
component_term!(Mut<'_, C>, Write, Mut, 'q, Mut<'a, C>, |at, held, mark| Mut::of_copy(at, held, mark), false);

// SAFETY: it only reads.
unsafe impl<C: Component> ReadOnly for &C {}
// SAFETY: it only reads.
unsafe impl<C: Component> ReadOnly for Ref<'_, C> {}
impl<C: Component> Field for Ref<'_, C> {}
impl<C: Component> Field for Mut<'_, C> {}
