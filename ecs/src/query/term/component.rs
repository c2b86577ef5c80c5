//! The terms for one enabled component: `&C`, `&mut C`, `Ref<C>` and `Mut<C>`.

use super::{Columns, DataIn, Field, QueryData, ReadOnly, Row, Viewable};
use crate::check::{Access, ENABLED, Mode};
use crate::query::matcher::Holding;
use crate::schema::Has;
use crate::storage::{Address, Component, Layout, Presence, Storage};
use crate::world::{Mark, Mut, Ref};

/// One component's column in one table.
#[derive(Clone, Copy)]
pub struct Column {
    pub(in crate::query) data: *mut u8,
    pub(super) component: usize,
    pub(super) table: usize,
}

impl Column {
    #[inline(always)]
    pub(super) fn new<P: Presence, const STATES: u8>(
        of: Holding<P, STATES>,
        storage: &Storage,
        table: usize,
    ) -> Self {
        let table = if P::SPARSE { 0 } else { table };
        Self { data: of.store(storage).column(table), component: of.index, table }
    }

    #[inline(always)]
    fn mark<C: Component>(self, row: Row<'_>) -> Mark {
        if const { !C::TRACKED } {
            return Mark::NONE;
        }
        Mark::new::<C>(&row.storage.stores[self.component], row.index)
    }

    #[inline(always)]
    pub(super) unsafe fn address<C: Component>(self, row: Row<'_>) -> Address {
        // SAFETY: the row matches, so it is in this column or its entity is in this set.
        unsafe {
            if const { C::Presence::SPARSE } && !row.dense {
                let set = &row.storage.stores[self.component].sparse;
                C::Layout::row(self.data, set.row(row.index).expect("the row matches"))
            } else {
                C::Layout::address(self.data, row.block, row.lane)
            }
        }
    }
}

/// A row's address and, if the component is split, the copy that is lent.
pub struct Borrowed<C: Component>(Address, <C::Layout as Layout<C>>::Local, Mark);

macro_rules! guard {
    (Ref, $at:expr, $mark:expr) => {
        Ref::new($at)
    };
    (Mut, $at:expr, $mark:expr) => {
        Mut::new($at, $mark)
    };
}

/// Implements a term for one enabled component. `$lent` is how `for_each` gets it.
macro_rules! component_term {
    ($term:ty, $mode:ident, $item:ident, $view:lifetime, $arg:ty, |$held:ident| $lent:expr, $stores:literal) => {
        // SAFETY: it lends `C` in the mode that `ACCESS` declares.
        unsafe impl<C: Component> QueryData for $term {
            type Item<'a> = $item<'a, C>;
            type Arg<'a> = $arg;
            type Matcher = Holding<C::Presence, ENABLED>;
            type Cursor = Column;
            type Held = Borrowed<C>;
            const SPLIT: bool = C::Layout::SPLIT;
            const VECTORS: bool = align_of::<C>() >= 16;
            const TOUCHES: bool = $stores && C::TRACKED;

            #[inline(always)]
            fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> Column {
                Column::new(matcher, storage, table)
            }

            #[inline(always)]
            fn written(cursor: &mut Column, columns: &mut impl Columns) {
                if const { matches!(Mode::$mode, Mode::Write) && !C::Presence::SPARSE } {
                    columns.visit(&mut cursor.data, C::Layout::ROW_BYTES, C::Layout::SPLIT);
                }
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: Column, row: Row<'_>) -> $item<'a, C> {
                // SAFETY: the caller's promise.
                unsafe {
                    let (at, mark) = (cursor.address::<C>(row), cursor.mark::<C>(row));
                    if $stores {
                        mark.set::<C>();
                    }
                    guard!($item, at, mark)
                }
            }

            #[inline(always)]
            fn touch(cursor: Column, storage: &Storage, entities: &[u32]) {
                if const { Self::TOUCHES } {
                    storage.stores[cursor.component].tracker().dirty.mark_all(entities);
                }
            }

            #[inline(always)]
            unsafe fn hold(cursor: Column, row: Row<'_>) -> Borrowed<C> {
                // SAFETY: the caller's promise.
                unsafe {
                    let at = cursor.address::<C>(row);
                    Borrowed(at, C::Layout::fetch(at), cursor.mark::<C>(row))
                }
            }

            #[inline(always)]
            unsafe fn lend($held: &mut Borrowed<C>) -> Self::Arg<'_> {
                // SAFETY: the row stays borrowed for as long as it is held.
                unsafe { $lent }
            }

            #[inline(always)]
            unsafe fn release(held: &Borrowed<C>, ones: Option<u64>) {
                if $stores {
                    // SAFETY: the row is still borrowed mutably.
                    unsafe { C::Layout::write_back(held.0, &held.1, ones) }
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
            const MATCHER: Self::Matcher = Holding::new(S::INDEX);
        }

        // SAFETY: it only reads, and no longer than the query is borrowed if that can write.
        unsafe impl<C: Component> Viewable for $term {
            type View<'w, 'q> = Ref<$view, C>;

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: Column, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: the caller's promise.
                unsafe { Ref::new(cursor.address::<C>(row)) }
            }
        }
    };
}

component_term!(&C, Read, Ref, 'w, &'a C, |held| &*C::Layout::locate(held.0, &raw mut held.1), false);
component_term!(&mut C, Write, Mut, 'q, &'a mut C, |held| &mut *C::Layout::locate(held.0, &raw mut held.1), true);
component_term!(Ref<'_, C>, Read, Ref, 'w, Ref<'a, C>, |held| Ref::new(held.0), false);
component_term!(Mut<'_, C>, Write, Mut, 'q, Mut<'a, C>, |held| Mut::new(held.0, held.2), false);

// SAFETY: it only reads.
unsafe impl<C: Component> ReadOnly for &C {}
// SAFETY: it only reads.
unsafe impl<C: Component> ReadOnly for Ref<'_, C> {}
impl<C: Component> Field for Ref<'_, C> {}
impl<C: Component> Field for Mut<'_, C> {}
