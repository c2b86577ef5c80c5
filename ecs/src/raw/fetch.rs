//! The terms that read and write columns: `&C`, `&mut C`, `Ref`, `Mut`, `AnyState` and `Related`.
//!
//! The numbers in the proofs are those of the contract in `term.rs`.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::component::{Component, Presence, SingleTarget, Toggleable};
use super::filter::{FilterIn, Linked, QueryFilter};
use super::guard::{Mark, Mut, Ref};
use super::layout::{ColumnLayout, Never};
use super::matcher::{Block, ComponentMatcher, Matcher, SealedMatcher};
use super::scalars::{Address, Bases};
use super::schema::{Has, HasRelation};
use super::storage::Storage;
use super::term::{
    ColumnPart, DataIn, ItemField, PartVisitor, QueryData, ReadOnly, Row, Viewable, fetch_as_item,
    read_only_term,
};
use crate::entity::{Entity, Location};
use crate::meta::{Access, DISABLED, ENABLED, Mode};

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

    /// # Safety
    ///
    /// The cursor is for `C` and for the row's table (1), and that table has the column (2).
    #[inline(always)]
    unsafe fn address<C: Component>(&self, row: &Row<'_>) -> Address {
        // SAFETY: a column has a value in each row of its table, and a sparse column has one in the
        // row that its set gives. A dense row is a row of that sparse column already.
        unsafe {
            if const { C::Presence::SPARSE } && !row.dense {
                let set = &row.storage.stores[self.component].sparse;
                C::Layout::row(self.bases.0[0], set.row(row.index).expect("the row matches"))
            } else {
                C::Layout::address(&self.bases, row.block, row.lane)
            }
        }
    }

    /// As [`address`](Self::address), for a value that is about to be borrowed. It tells the borrow
    /// tracker whether the borrow is mutable.
    #[inline(always)]
    unsafe fn borrow<C: Component>(&self, row: &Row<'_>, mutably: bool) -> Address {
        self.record_borrow(row.storage, row.index, mutably);
        // SAFETY: `address` has the same contract.
        unsafe { self.address::<C>(row) }
    }

    #[inline(always)]
    pub(super) fn record_borrow(&self, storage: &Storage, index: u32, mutably: bool) {
        if cfg!(debug_assertions) {
            storage.stores[self.component].borrows.record(mutably, self.table, index);
        }
    }

    #[inline(always)]
    fn visit_parts<C: Component>(&mut self, columns: &mut impl PartVisitor) {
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
        // SAFETY: the row may be borrowed mutably for `'a` (3), and the world, which owns the dirty
        // bits of the mark, is borrowed for at least as long.
        unsafe {
            if eager {
                core::mem::replace(&mut mark, Mark::None).set::<C>();
            }
            let never = Never::at(row.zero, row.lane, self.component);
            Mut::new(self.borrow::<C>(row, true), mark, never)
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
        Ref::new($column.borrow::<C>(&$row, false))
    };
    (Mut, $column:ident, $row:ident, $eager:literal) => {
        $column.guard(&$row, $eager)
    };
}

/// Implements a term for one enabled component. `$fetched` is what `for_each` gets, `$mutably` says
/// whether that can write, and `$eager` says whether fetching the term counts as a write.
macro_rules! component_term {
    ($term:ty, $read_only:ty, $mode:ident, $item:ident, $view:lifetime, $arg:ty, |$at:ident, $loaded:ident, $mark:ident| $fetched:expr, $mutably:literal, $eager:literal) => {
        // SAFETY: the term borrows only `C`, in the mode that `ACCESS` declares.
        unsafe impl<C: Component> QueryData for $term {
            type Item<'a> = $item<'a, C>;
            type Arg<'a> = $arg;
            type Matcher = ComponentMatcher<C::Presence, ENABLED>;
            type Cursor = ColumnCursor;
            type Loaded = <C::Layout as ColumnLayout<C>>::Local;
            const SPLIT: bool = C::Layout::SPLIT;
            const VECTORS: bool = align_of::<C>() >= 16;
            const MARKS: bool = matches!(Mode::$mode, Mode::Write) && C::TRACKED;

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
            fn visit_written(cursor: &mut ColumnCursor, columns: &mut impl PartVisitor) {
                if const { matches!(Mode::$mode, Mode::Write) && !C::Presence::SPARSE } {
                    cursor.visit_parts::<C>(columns);
                }
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: ColumnCursor, row: Row<'_>) -> $item<'a, C> {
                // SAFETY: the row has `C` (1, 2), and may be borrowed as the guard borrows it (3).
                unsafe { guard!($item, cursor, row, $eager) }
            }

            #[inline(always)]
            fn mark_written(cursor: ColumnCursor, storage: &Storage, entities: &[u32], lanes: u64) {
                let lanes = if $eager { lanes } else { lanes & cursor.written };
                if const { Self::MARKS } {
                    storage.mark_lanes(cursor.component, entities, lanes);
                }
            }

            #[inline(always)]
            unsafe fn load(cursor: &ColumnCursor, row: &Row<'_>) -> Self::Loaded {
                // SAFETY: the row's table has the column (1, 2), and nothing else is writing the row (3).
                unsafe { C::Layout::fetch(cursor.address::<C>(row)) }
            }

            #[inline(always)]
            unsafe fn fetch<'a>(
                cursor: &'a mut ColumnCursor,
                row: &Row<'_>,
                bit: u64,
                $loaded: &'a mut Self::Loaded,
            ) -> $arg {
                // SAFETY: the row has `C` (1, 2) and may be borrowed in this mode for `'a` (3). The copy
                // and the cursor, which holds the mark, are borrowed for `'a` too.
                unsafe {
                    let $mark = Mark::Lane(&raw mut cursor.written, bit);
                    // One sample for each block keeps a debug build's kernel fast.
                    if cfg!(debug_assertions) && bit == 1 {
                        cursor.record_borrow(row.storage, row.index, $mutably);
                    }
                    let $at = cursor.address::<C>(row);
                    $fetched
                }
            }

            #[inline(always)]
            unsafe fn store(cursor: &ColumnCursor, row: &Row<'_>, loaded: &Self::Loaded) {
                if const { matches!(Mode::$mode, Mode::Write) && C::Layout::SPLIT } {
                    let never = Never::at(row.zero, row.lane, cursor.component);
                    // SAFETY: the row's table has the column (1, 2), and the row may be written (3).
                    unsafe { C::Layout::write_back(cursor.address::<C>(row), loaded, never) }
                }
            }
        }

        // SAFETY: the access and the matcher both name the index that `Has` vouches for.
        unsafe impl<C: Component, S: Has<C>> DataIn<S> for $term {
            const ACCESS: &'static Access = &{
                // Type inference can name a relation's stand-in, which no entity ever holds.
                assert!(C::ROLE.linking().is_none(), "read a relation with `Links` or `Related`");
                Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::$mode }
            };
            const CONDITION: &'static Access =
                &Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Test };
            const MATCHER: SealedMatcher<Self::Matcher> =
                SealedMatcher(ComponentMatcher::new(S::INDEX));
        }

        // SAFETY: the view only reads. If the term can write, the view lasts only while the query is borrowed.
        unsafe impl<C: Component> Viewable for $term {
            type View<'w, 'q> = Ref<$view, C>;
            type ReadOnly<'t> = $read_only;

            #[inline(always)]
            unsafe fn view<'w, 'q>(cursor: ColumnCursor, row: Row<'_>) -> Self::View<'w, 'q> {
                // SAFETY: the row has `C` (1, 2), and may be read for the view's lifetime (3).
                unsafe { Ref::new(cursor.borrow::<C>(&row, false)) }
            }
        }
    };
}

component_term!(&C, &'t C, Read, Ref, 'w, &'a C, |at, loaded, _mark| &*C::Layout::locate(at.whole(), loaded), false, false);
component_term!(&mut C, &'t C, Write, Mut, 'q, &'a mut C, |at, loaded, _mark| &mut *C::Layout::locate(at.whole(), loaded), true, true);
component_term!(Ref<'_, C>, Ref<'t, C>, Read, Ref, 'w, Ref<'a, C>, |at, loaded, _mark| Ref::of_copy(at, loaded), false, false);
component_term!(Mut<'_, C>, Ref<'t, C>, Write, Mut, 'q, Mut<'a, C>, |at, loaded, mark| Mut::of_copy(at, loaded, mark), true, false);

// SAFETY: the term's mode is `Read`.
unsafe impl<C: Component> ReadOnly for &C {}
// SAFETY: the term's mode is `Read`.
unsafe impl<C: Component> ReadOnly for Ref<'_, C> {}
impl<C: Component> ItemField for Ref<'_, C> {}
impl<C: Component> ItemField for Mut<'_, C> {}

/// A term that reads a toggled component whether it is enabled or not. It derefs to `C`.
pub struct AnyState<'a, C: Toggleable> {
    value: Ref<'a, C>,
    enabled: bool,
}

impl<C: Toggleable> AnyState<'_, C> {
    /// Whether the component is enabled.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }
}

impl<C: Toggleable> Deref for AnyState<'_, C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.value
    }
}

impl<C: Toggleable + fmt::Debug> fmt::Debug for AnyState<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyState")
            .field("value", &self.value)
            .field("enabled", &self.enabled)
            .finish()
    }
}

const PRESENT: u8 = ENABLED | DISABLED;

// SAFETY: the term reads only `C`, as `ACCESS` declares.
unsafe impl<C: Toggleable> QueryData for AnyState<'_, C> {
    type Item<'a> = AnyState<'a, C>;
    type Matcher = ComponentMatcher<C::Presence, PRESENT>;
    type Cursor = ColumnCursor;
    fetch_as_item!(AnyState<'a, C>);

    #[inline(always)]
    fn cursor(matcher: Self::Matcher, storage: &Storage, table: usize) -> ColumnCursor {
        ColumnCursor::new(matcher, storage, table)
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: ColumnCursor, row: Row<'_>) -> AnyState<'a, C> {
        let enabled = ComponentMatcher::<C::Presence, ENABLED>::new(cursor.component);
        let enabled = enabled.matches(row.storage, row.location(cursor.table));
        // SAFETY: the row has `C` in either state (1, 2), and may be read (3).
        AnyState { value: unsafe { Ref::new(cursor.borrow::<C>(&row, false)) }, enabled }
    }
}

// SAFETY: the access and the matcher both name the index that `Has` vouches for.
unsafe impl<C: Toggleable, S: Has<C>> DataIn<S> for AnyState<'_, C> {
    const ACCESS: &'static Access =
        &Access::Component { member: S::MEMBER, states: PRESENT, mode: Mode::Read };
    const CONDITION: &'static Access =
        &Access::Component { member: S::MEMBER, states: PRESENT, mode: Mode::Test };
    const MATCHER: SealedMatcher<Self::Matcher> = SealedMatcher(ComponentMatcher::new(S::INDEX));
}

read_only_term!([C: Toggleable] AnyState<'_, C>, AnyState<'w, C>);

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
        Some(storage.slots.location(storage.links(self.relation).target(source)?))
    }
}

impl<M: Matcher> Matcher for RelatedMatcher<M> {
    const BY_ROW: bool = true;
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

// SAFETY: the term borrows what `Q` does from a target that matches, as `ACCESS` declares. `Q` only
// reads, so several rows can borrow one target.
unsafe impl<R: SingleTarget, Q: ReadOnly, F: QueryFilter> QueryData for Related<'_, R, Q, F> {
    type Item<'a> = Related<'a, R, Q, F>;
    type Matcher = RelatedMatcher<(Q::Matcher, F::Matcher)>;
    type Cursor = Self::Matcher;
    fetch_as_item!(Related<'a, R, Q, F>);
    const SPLIT: bool = false;

    #[inline(always)]
    fn cursor(matcher: Self::Matcher, _: &Storage, _: usize) -> Self::Matcher {
        matcher
    }

    #[inline(always)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: Row<'_>) -> Self::Item<'a> {
        let storage = row.storage;
        let at = cursor.follow(storage, row.index).expect("the row matches");
        // SAFETY: the cursor is for the target's table (1). The source matches only if its target
        // does (2), and `ACCESS` declares the target's terms (3).
        let item =
            unsafe { Q::item(Q::cursor(cursor.target.0, storage, at.table), Row::at(storage, at)) };
        Related { item, target: storage.slots.handle(at.index), condition: PhantomData }
    }
}

// SAFETY: the access and the matcher both list the link, and the target's terms and filters.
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
    const MATCHER: SealedMatcher<Self::Matcher> =
        SealedMatcher(RelatedMatcher { relation: S::INDEX, target: (Q::MATCHER.0, F::MATCHER.0) });
}

read_only_term!([R: SingleTarget, Q: ReadOnly, F: QueryFilter] Related<'_, R, Q, F>, Related<'w, R, Q, F>);
