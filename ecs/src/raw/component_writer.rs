//! The functions that make a new value of one component of a prefab, and write it to a new row.
//!
//! Making a value runs the user's `Clone` or `Deserialize`, so every value is made before the
//! entity exists. A value that needs no drop, bookkeeping or remapping goes straight to the table's spare
//! row. Any other waits in the stack frame of its function, which calls that of the next part, and
//! is put in the row on the way back. So no value is boxed, and a panic drops those made so far.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr;

use super::column::ComponentInfo;
use super::component::{Component, Presence};
use super::layout::ColumnLayout;
use super::scalars::Bases;
use super::storage::Storage;
use super::store::Store;
use super::typed_store::StoreMut;
use crate::collections::BLOCK;
use crate::entity::{Entity, Location};
use crate::meta::VTables;

/// Replaces each handle in a value that is decoded. It is one word, so it takes one register.
pub type Remap<'a> = Option<&'a &'a dyn Fn(Entity) -> Entity>;

/// Writes the value of a part, and of those that follow, to a row of a table. It says whether they
/// could all be made.
pub(super) type WriteSpare = unsafe fn(*const SparePart, *const Store, usize, usize, usize) -> bool;
/// Makes a value, finishes the row with the parts that follow, and puts the value in the row.
pub(super) type WriteHeld = unsafe fn(&HeldPart, &[HeldPart], &mut NewRow<'_>) -> Option<Entity>;

/// A value in the forms that a [`DecodeValue`] reads.
pub struct Recording {
    has_words: bool,
    words: Box<[u64]>,
    texts: Box<[Box<str>]>,
    bytes: Box<[u8]>,
}

impl Recording {
    /// `scalars` are the value's words and texts, unless it has a part that those can't hold.
    pub fn new(scalars: Option<(Vec<u64>, Vec<Box<str>>)>, bytes: &[u8]) -> Self {
        let (has_words, (words, texts)) = (scalars.is_some(), scalars.unwrap_or_default());
        Self { has_words, words: words.into(), texts: texts.into(), bytes: bytes.into() }
    }

    #[inline(always)]
    pub fn scalars(&self) -> (&[u64], &[Box<str>]) {
        (&self.words, &self.texts)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

pub trait DecodeValue<C> {
    fn from_words(recording: &Recording, remap: Remap<'_>) -> Option<C>;
    fn from_bytes(recording: &Recording, remap: Remap<'_>) -> Option<C>;
}

#[doc(hidden)]
pub type Decoders = VTables<ComponentDecoder>;

/// The writers that decode the values of one component.
#[doc(hidden)]
pub struct ComponentDecoder {
    from_words: ComponentWriter,
    /// These two apply a [`Remap`].
    from_words_remapped: ComponentWriter,
    from_bytes: ComponentWriter,
    reads_words: fn(&Recording) -> bool,
}

impl ComponentDecoder {
    pub(crate) const fn of<C: Component, D: DecodeValue<C>>() -> Self {
        Self {
            from_words: ComponentWriter::of::<C, ByDecoding<D, true>>(),
            from_words_remapped: ComponentWriter::held::<C, ByDecoding<D, true>>(),
            from_bytes: ComponentWriter::held::<C, ByDecoding<D, false>>(),
            reads_words: |recording| D::from_words(recording, None).is_some(),
        }
    }

    /// The fastest writer that can read a recording.
    pub(super) fn writer_for(&self, recording: &Recording, is_remapped: bool) -> ComponentWriter {
        match recording.has_words && (self.reads_words)(recording) {
            true if is_remapped => self.from_words_remapped,
            true => self.from_words,
            false => self.from_bytes,
        }
    }
}

/// How to make and write the values of the component that `info` describes.
#[derive(Clone, Copy)]
pub(super) struct ComponentWriter {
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
    unsafe fn make(source: *const (), remap: Remap<'_>) -> Option<C>;
}

/// The source is a `C`.
struct ByCloning;
/// The source is a `Recording`.
struct ByDecoding<D, const FROM_WORDS: bool>(D);

impl<C: Clone> MakeValue<C> for ByCloning {
    #[inline(always)]
    unsafe fn make(source: *const (), _: Remap<'_>) -> Option<C> {
        // SAFETY: the source of this impl is a `C`.
        Some(unsafe { &*source.cast::<C>() }.clone())
    }
}

impl<C, D: DecodeValue<C>, const FROM_WORDS: bool> MakeValue<C> for ByDecoding<D, FROM_WORDS> {
    #[inline(always)]
    unsafe fn make(source: *const (), remap: Remap<'_>) -> Option<C> {
        // SAFETY: the source of this impl is a `Recording`.
        let recording = unsafe { &*source.cast::<Recording>() };
        if FROM_WORDS { D::from_words(recording, remap) } else { D::from_bytes(recording, remap) }
    }
}

impl ComponentWriter {
    pub(super) const fn cloning<C: Component + Clone>() -> Self {
        Self::of::<C, ByCloning>()
    }

    const fn of<C: Component, M: MakeValue<C>>() -> Self {
        let has_bookkeeping =
            C::Presence::SPARSE || C::Presence::TOGGLE || C::TRACKED || C::ROLE.is_indexed();
        if has_bookkeeping || core::mem::needs_drop::<C>() {
            return Self::held::<C, M>();
        }
        let write = WritePart::Spare(write_spare_row::<C, M>);
        Self { info: const { &ComponentInfo::of::<C>() }, write }
    }

    const fn held<C: Component, M: MakeValue<C>>() -> Self {
        let write = WritePart::Held(write_held::<C, M>);
        Self { info: const { &ComponentInfo::of::<C>() }, write }
    }
}

/// A component of a prefab whose value goes straight to the spare row. `write` is for the component
/// of the store, and `source` suits `write`.
pub(super) struct SparePart {
    /// It is `None` at the end of a list.
    pub write: Option<WriteSpare>,
    pub source: *const (),
    /// The offset in bytes of the component's store among the stores.
    pub store: usize,
}

impl SparePart {
    /// The end of a list of parts.
    pub const END: Self = Self { write: None, source: ptr::null(), store: 0 };

    /// Each part's function ends by calling the next one's, which compiles to a jump. A loop of calls
    /// would cost more than the values take to write. The arithmetic that all parts need is done here.
    ///
    /// # Safety
    ///
    /// `parts` points at a list that ends with [`END`](Self::END), whose other parts are of components
    /// in these stores. The table has their columns, with room for the row, which is spare.
    #[inline(always)]
    pub(super) unsafe fn write_all(
        parts: *const Self,
        stores: *const Store,
        table: usize,
        row: usize,
    ) -> bool {
        let (table, lane) = (table * Store::COLUMN_BYTES, row % BLOCK);
        // SAFETY: the pointer is to a part, whose own function this is.
        unsafe { (*parts).write.is_none_or(|write| write(parts, stores, table, row - lane, lane)) }
    }
}

/// # Safety
///
/// As for [`SparePart::write_all`], from whose `table` and `row` the last three arguments come. The
/// first part is of `C`, and its source suits `M`.
unsafe fn write_spare_row<C: Component, M: MakeValue<C>>(
    parts: *const SparePart,
    stores: *const Store,
    table_offset: usize,
    block_start: usize,
    lane: usize,
) -> bool {
    // SAFETY: the pointer is to a part, whose source suits `M`.
    let Some(value) = (unsafe { M::make((*parts).source, None) }) else { return false };
    // SAFETY: `write_all` rounded the row down to its block. The part's store is that of `C`, whose
    // column in the table has room for the row, which nothing is using.
    unsafe {
        core::hint::assert_unchecked(block_start.is_multiple_of(BLOCK));
        let column = (*stores.byte_add((*parts).store)).column_at(table_offset);
        C::Layout::write(C::Layout::address(&Bases::of(column), block_start / BLOCK, lane), value);
    }
    // SAFETY: this part is not the end, so another follows it, whose own function this is.
    unsafe {
        let next = parts.add(1);
        (*next).write.is_none_or(|write| write(next, stores, table_offset, block_start, lane))
    }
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
    /// The entity's handle, if one was reserved.
    pub reserved: Option<Entity>,
    pub remap: Remap<'a>,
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
    /// or is that of one of the parts, or is written by the caller, which runs no user code between
    /// the return and that write. The parts are of distinct components of this storage, which are
    /// sparse or in the table.
    #[inline(always)]
    pub(super) unsafe fn finish(&mut self, mut parts: &[HeldPart]) -> Option<Entity> {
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
    reserved: Option<Entity>,
    table: usize,
    row: usize,
) -> Entity {
    let entity = reserved.unwrap_or_else(|| storage.allocator.get_mut().reserve());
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
    let value = unsafe { M::make(part.source, new.remap) }?;
    // SAFETY: the column of `C` is written below, and no user code runs between the return and that.
    let entity = unsafe { new.finish(rest) }?;
    let at = Location { index: entity.index(), table: new.table, row: new.row };
    // SAFETY: the index is that of `C`, and the entity is new in a table for it, so nothing is
    // replaced and no `Drop` runs.
    unsafe { StoreMut::at(new.storage, part.component).put((None, at), value, part.enabled) };
    Some(entity)
}
