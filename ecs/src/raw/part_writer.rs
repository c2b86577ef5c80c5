//! The functions that make a new value of one component of a prefab, and write it to a new row.
//!
//! Making a value runs the user's `Clone` or `Deserialize`, so every value is made before the
//! entity exists. A value that needs no drop and no bookkeeping goes straight to the table's spare
//! row. Any other waits in the stack frame of its function, which calls that of the next part, and
//! is put in the row on the way back. So no value is boxed, and a panic drops those made so far.

use super::column::ComponentInfo;
use super::component::{Component, Presence};
use super::layout::ColumnLayout;
use super::storage::Storage;
use super::typed_store::StoreMut;
use crate::entity::{Entity, Location};

/// Writes a new value to a row of a column, and says whether the value could be made.
pub(super) type WriteSpare = unsafe fn(source: *const (), column: *mut u8, row: usize) -> bool;
/// Makes a value, finishes the row with the parts that follow, and puts the value in the row.
pub(super) type WriteHeld = unsafe fn(&HeldPart, &[HeldPart], &mut NewRow<'_>) -> Option<Entity>;

/// Reads a value of `C` from its encoding.
pub trait DecodeValue<C> {
    fn decode(bytes: &[u8]) -> Option<C>;
}

/// How to make and write the values of the component that `info` describes.
#[derive(Clone, Copy)]
pub struct PartWriter {
    pub(super) info: &'static ComponentInfo,
    pub(super) write: WritePart,
}

#[derive(Clone, Copy)]
pub(super) enum WritePart {
    Spare(WriteSpare),
    Held(WriteHeld),
}

trait MakeValue<C> {
    /// # Safety
    ///
    /// `source` points at a live value of the type that the impl names.
    unsafe fn make(source: *const ()) -> Option<C>;
}

/// The source is a `C`.
struct ByCloning;
/// The source is a `Box<[u8]>`.
struct ByDecoding<D>(D);

impl<C: Clone> MakeValue<C> for ByCloning {
    #[inline(always)]
    unsafe fn make(source: *const ()) -> Option<C> {
        // SAFETY: the source of this impl is a `C`.
        Some(unsafe { &*source.cast::<C>() }.clone())
    }
}

impl<C, D: DecodeValue<C>> MakeValue<C> for ByDecoding<D> {
    #[inline(always)]
    unsafe fn make(source: *const ()) -> Option<C> {
        // SAFETY: the source of this impl is a `Box<[u8]>`.
        D::decode(unsafe { &*source.cast::<alloc::boxed::Box<[u8]>>() })
    }
}

impl PartWriter {
    pub(super) const fn cloning<C: Component + Clone>() -> Self {
        Self::of::<C, ByCloning>()
    }

    pub(crate) const fn decoding<C: Component, D: DecodeValue<C>>() -> Self {
        Self::of::<C, ByDecoding<D>>()
    }

    const fn of<C: Component, M: MakeValue<C>>() -> Self {
        let has_bookkeeping =
            C::Presence::SPARSE || C::Presence::TOGGLE || C::TRACKED || C::ROLE.is_indexed();
        let write = if has_bookkeeping || core::mem::needs_drop::<C>() {
            WritePart::Held(write_held::<C, M>)
        } else {
            WritePart::Spare(write_spare_row::<C, M>)
        };
        Self { info: const { &ComponentInfo::of::<C>() }, write }
    }
}

/// # Safety
///
/// `source` suits `M`. The column is of `C` and has room for the row, which is spare.
unsafe fn write_spare_row<C: Component, M: MakeValue<C>>(
    source: *const (),
    column: *mut u8,
    row: usize,
) -> bool {
    // SAFETY: `source` suits `M`.
    let Some(value) = (unsafe { M::make(source) }) else { return false };
    // SAFETY: the column is of `C` and has room for the row, which nothing else is using.
    unsafe { C::Layout::write(C::Layout::row(column, row), value) };
    true
}

/// A component of a prefab whose value waits on the stack. `write` is for the component with this
/// index, and `source` suits `write`.
pub(super) struct HeldPart {
    pub write: WriteHeld,
    pub source: *const (),
    pub component: usize,
    pub enabled: bool,
}

/// The spare row of a table, on its way to becoming an entity.
pub(super) struct NewRow<'a> {
    pub storage: &'a mut Storage,
    /// The entity's handle, if one was reserved. It is taken when the entity comes to life.
    pub reserved: &'a mut Option<Entity>,
    pub table: usize,
    pub row: usize,
    /// Whether the spawn's bundle has a component, and so replaces the prefab's. It is `None` if
    /// the bundle replaces none of the held parts.
    pub is_replaced: Option<&'a dyn Fn(usize) -> bool>,
}

impl NewRow<'_> {
    /// Makes the values of these parts, brings the entity to life, and writes them. It returns
    /// `None`, and changes nothing, if a value can't be made.
    ///
    /// # Safety
    ///
    /// `row` has just come from `next_row` of the table. Each column of the table has been written,
    /// or is that of one of the parts, or is written by the caller before any user code runs. The
    /// parts are of distinct components of this storage, which are sparse or in the table.
    #[inline(always)]
    pub unsafe fn finish(&mut self, mut parts: &[HeldPart]) -> Option<Entity> {
        while let [part, rest @ ..] = parts {
            if !self.is_replaced.is_some_and(|is_replaced| is_replaced(part.component)) {
                // SAFETY: the function is the part's own, and has the contract of this one.
                return unsafe { (part.write)(part, rest, self) };
            }
            parts = rest;
        }
        // SAFETY: every value has been made, and each is written as the calls return.
        Some(unsafe { commit_row(self.storage, self.reserved, self.table, self.row) })
    }
}

/// # Safety
///
/// As for [`Storage::fill_row`].
#[inline(always)]
pub(super) unsafe fn commit_row(
    storage: &mut Storage,
    reserved: &mut Option<Entity>,
    table: usize,
    row: usize,
) -> Entity {
    let entity = reserved.take().unwrap_or_else(|| storage.allocator.get_mut().reserve());
    // SAFETY: this function has the contract of `fill_row`.
    unsafe { storage.fill_row(entity, table, row) };
    entity
}

/// # Safety
///
/// As for [`NewRow::finish`] of `part` and `rest`. `part` is of `C`, and its source suits `M`.
unsafe fn write_held<C: Component, M: MakeValue<C>>(
    part: &HeldPart,
    rest: &[HeldPart],
    new: &mut NewRow<'_>,
) -> Option<Entity> {
    // SAFETY: the source suits `M`.
    let value = unsafe { M::make(part.source) }?;
    // SAFETY: the column of `C` is written below, before any user code runs.
    let entity = unsafe { new.finish(rest) }?;
    let at = Location { index: entity.index(), table: new.table, row: new.row };
    // SAFETY: the index is that of `C`, and the entity is new in a table for it, so nothing is
    // replaced and no `Drop` runs.
    unsafe { StoreMut::at(new.storage, part.component).put((None, at), value, part.enabled) };
    Some(entity)
}
