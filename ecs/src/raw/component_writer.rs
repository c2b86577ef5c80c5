//! The functions that make a new value of one component of a prefab, and write it to a new row.
//!
//! Making a value runs the user's `Deserialize`, so every value is made before the
//! entity exists. A small value that needs no drop, bookkeeping or remapping goes straight to the table's spare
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
use super::store::TableColumn;
use super::typed_store::StoreMut;
use crate::collections::BLOCK;
use crate::entity::{Entity, Location};
use crate::meta::VTables;

/// Replaces each handle in a value that is decoded. It is one word, so it takes one register.
pub type Remap<'a> = Option<&'a &'a dyn Fn(Entity) -> Entity>;

/// Writes the value of a part, and of those that follow, to a row of a table. It says whether they
/// could all be made.
pub(super) type WriteSpare =
    unsafe fn(*const SparePart, *const TableColumn, *mut u8, usize, usize) -> bool;
/// Makes a value, finishes the row with the parts that follow, and puts the value in the row.
pub(super) type WriteHeld = unsafe fn(&HeldPart, &[HeldPart], &mut NewRow<'_>) -> Option<Entity>;

/// The most words of a value that goes straight to the spare row.
const SPARE_WORDS: usize = 32;

/// A value in the forms that a [`DecodeValue`] reads.
pub struct Recording {
    /// It is `None` if the value has a part that words and texts can't hold.
    words: Option<Box<[u64]>>,
    texts: Box<[Box<str>]>,
    bytes: Box<[u8]>,
}

/// One component of a prefab.
pub struct PrefabValue {
    pub(super) component: usize,
    pub(super) enabled: bool,
    /// What each instance's value is decoded from.
    recording: Recording,
    /// Whether each handle in the value passes through the spawn's [`Remap`].
    is_remapped: bool,
}

impl PrefabValue {
    pub fn new(
        (component, enabled): (usize, bool),
        recording: Recording,
        is_remapped: bool,
    ) -> Self {
        Self { component, enabled, recording, is_remapped }
    }
}

pub trait DecodeValue<C> {
    /// It takes the words that it reads from the front of the list.
    fn from_words(words: &mut &[u64], texts: &[Box<str>], remap: Remap<'_>) -> Option<C>;
    fn from_bytes(bytes: &[u8], remap: Remap<'_>) -> Option<C>;
}

impl Recording {
    pub fn new(words: Option<Vec<u64>>, texts: Vec<Box<str>>, bytes: &[u8]) -> Self {
        Self { words: words.map(Box::from), texts: texts.into(), bytes: bytes.into() }
    }

    #[inline(always)]
    fn play<C, D: DecodeValue<C>>(&self, remap: Remap<'_>) -> Option<C> {
        let mut words = self.words.as_deref()?;
        D::from_words(&mut words, &self.texts, remap).filter(|_| words.is_empty())
    }
}

#[doc(hidden)]
pub type Decoders = VTables<ComponentDecoder>;

/// The functions that decode and write the values of one component.
#[doc(hidden)]
pub struct ComponentDecoder {
    pub(super) info: &'static ComponentInfo,
    /// It is `None` if the component needs a drop or any bookkeeping.
    spare: Option<WriteSpare>,
    from_words: WriteHeld,
    from_bytes: WriteHeld,
    reads_words: fn(&Recording) -> bool,
}

#[allow(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub(super) enum PrefabPart {
    Spare(SparePart),
    Held(HeldPart),
}

impl ComponentDecoder {
    pub(crate) const fn of<C: Component, D: DecodeValue<C>>() -> Self {
        let has_bookkeeping =
            C::Presence::SPARSE || C::Presence::TOGGLE || C::TRACKED || C::ROLE.is_indexed();
        let is_held = has_bookkeeping || core::mem::needs_drop::<C>();
        Self {
            info: const { &ComponentInfo::of::<C>() },
            spare: if is_held { None } else { Some(write_spare_row::<C, D>) },
            from_words: write_held::<C, D, true>,
            from_bytes: write_held::<C, D, false>,
            reads_words: |recording| recording.play::<C, D>(None).is_some(),
        }
    }

    /// The fastest part that can write a value of this component. Only a held part applies a [`Remap`].
    pub(super) fn part_for(&self, value: PrefabValue) -> PrefabPart {
        let PrefabValue { component, enabled, recording, is_remapped } = value;
        let words = recording.words.as_deref().filter(|_| (self.reads_words)(&recording));
        if let Some(words) = words.filter(|words| words.len() <= SPARE_WORDS && !is_remapped)
            && self.spare.is_some()
        {
            let words = core::array::from_fn(|nth| words.get(nth).copied().unwrap_or(0));
            let (write, texts) = (self.spare, recording.texts);
            let has_bytes = self.info.row_bytes != 0;
            return PrefabPart::Spare(SparePart { write, component, words, texts, has_bytes });
        }
        let write = if words.is_some() { self.from_words } else { self.from_bytes };
        PrefabPart::Held(HeldPart { write, recording, component, enabled })
    }
}

/// A component of a prefab whose value goes straight to the spare row. `write` is for the component
/// with this index.
#[derive(Default)]
#[repr(C)]
pub(super) struct SparePart {
    /// It is `None` at the end of a list.
    write: Option<WriteSpare>,
    component: usize,
    /// Padded to a fixed length, so that reading a word needs no bounds check.
    words: [u64; SPARE_WORDS],
    texts: Box<[Box<str>]>,
    has_bytes: bool,
}

pub(super) struct SpareParts {
    /// The markers, then the parts that have bytes, in the order of a table's columns, then the end.
    list: Box<[SparePart]>,
    /// The component of the first part that has bytes.
    first_column: Option<usize>,
}

impl SpareParts {
    pub(super) fn new(mut parts: Vec<SparePart>) -> Self {
        parts.sort_unstable_by_key(|part| (part.has_bytes, part.component));
        let first_column = parts.iter().find(|part| part.has_bytes).map(|part| part.component);
        parts.push(SparePart::default());
        Self { list: parts.into(), first_column }
    }

    /// Each part's function ends by calling the next one's, which compiles to a jump. A loop of calls
    /// would cost more than the values take to write.
    ///
    /// # Safety
    ///
    /// The parts are of distinct components, which the table of the `columns` has. The table has room
    /// for the row, which is spare.
    #[inline(always)]
    pub(super) unsafe fn write_all(&self, columns: &[TableColumn], row: usize) -> bool {
        let (parts, columns) = (self.list.as_ptr(), columns.as_ptr());
        // SAFETY: a table lists a column for each component that has bytes. The list has at least its
        // end, and the function is the first part's own.
        unsafe {
            let (columns, data) = match self.first_column {
                Some(component) => find_column(columns, component),
                None => (columns, ptr::null_mut()),
            };
            (*parts).write.is_none_or(|write| write(parts, columns, data, row / BLOCK, row % BLOCK))
        }
    }
}

/// The columns that follow a component's, and the start of its own.
///
/// # Safety
///
/// `columns` points into a list that has the component's column, and not past that.
#[inline(always)]
unsafe fn find_column(
    mut columns: *const TableColumn,
    component: usize,
) -> (*const TableColumn, *mut u8) {
    // SAFETY: the search ends within the list.
    unsafe {
        while (*columns).component != component {
            core::hint::cold_path();
            columns = columns.add(1);
        }
        (columns.add(1), (*columns).data)
    }
}

/// # Safety
///
/// As for [`SpareParts::write_all`], whose `row` is this lane of this block. `parts` points at the part
/// of `C`. `columns` and `data` are what [`find_column`] gives for the first part from there that has bytes.
unsafe fn write_spare_row<C: Component, D: DecodeValue<C>>(
    parts: *const SparePart,
    mut columns: *const TableColumn,
    mut data: *mut u8,
    block: usize,
    lane: usize,
) -> bool {
    // SAFETY: the pointer is to a part that is not the end, so another follows it.
    let (part, next) = unsafe { (&*parts, &*parts.add(1)) };
    let Some(value) = D::from_words(&mut &part.words[..], &part.texts, None) else { return false };
    let write_next = next.write;
    if const { C::Layout::ROW_BYTES != 0 } {
        // SAFETY: `data` is the column of `C`, and has room for the row, which nothing is using. Each
        // later part has bytes, and its column is further on.
        unsafe {
            let address = C::Layout::address(&Bases::of(data), block, lane);
            // A load may wait for the addresses of all earlier stores, so the next column is found first.
            if write_next.is_some() {
                (columns, data) = find_column(columns, next.component);
            }
            C::Layout::write(address, value);
        }
    }
    // SAFETY: the function is the next part's own, and the columns are those that it asks for.
    write_next.is_none_or(|write| unsafe { write(parts.add(1), columns, data, block, lane) })
}

/// A component of a prefab whose value waits on the stack. `write` is for the component with this
/// index, which is not a key.
pub(super) struct HeldPart {
    write: WriteHeld,
    recording: Recording,
    pub component: usize,
    enabled: bool,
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
/// As for [`NewRow::finish`] of `part` and `rest`. `part` is of `C`.
unsafe fn write_held<C: Component, D: DecodeValue<C>, const FROM_WORDS: bool>(
    part: &HeldPart,
    rest: &[HeldPart],
    new: &mut NewRow<'_>,
) -> Option<Entity> {
    let value = if FROM_WORDS {
        part.recording.play::<C, D>(new.remap)?
    } else {
        D::from_bytes(&part.recording.bytes, new.remap)?
    };
    if const { C::ROLE.is_indexed() } {
        // SAFETY: the index is that of `C`.
        unsafe { StoreMut::at(new.storage, part.component) }.prepare_entry(&value);
    }
    // SAFETY: the column of `C` is written below, and no user code runs between the return and that.
    let entity = unsafe { new.finish(rest) }?;
    let at = Location { index: entity.index(), table: new.table, row: new.row };
    // SAFETY: the index is that of `C`, and the entity is new in a table for it, so nothing is
    // replaced and no `Drop` runs.
    unsafe { StoreMut::at(new.storage, part.component).put((None, at), value, part.enabled) };
    Some(entity)
}
