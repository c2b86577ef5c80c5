//! The limits on reading an input that can't be trusted, and the record of why a read failed.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt::Display;

use serde::de::Error;

use super::buffered::Reread;
use super::field_sums::ReadingNotes;
use super::input_notes::InputNotes;
use super::limits::ITEMS_PER_BYTE;
use super::names::DeclaredNames;
use super::path::{PathStep, path_text};
use crate::Entity;

/// How many items any input may have, however short.
const FREE_ITEMS: usize = 4096;

/// The limits on what one input may cost, shared by all the values that are read from that input.
pub struct Guard<'a> {
    pub(super) remap: Option<&'a dyn Fn(Entity) -> Entity>,
    /// The most items in one sequence or map.
    longest: usize,
    /// How many more items may be read in all.
    items_left: Cell<u64>,
    /// How many more items the size hints may promise, for which a collection allocates in advance.
    capacity_left: Cell<usize>,
    failure: RefCell<FailedRead>,
    unwritten: RefCell<Vec<&'static str>>,
    /// Whether a field that a struct doesn't have is skipped, and not refused.
    pub(super) drops_fields: bool,
    /// Kept only for input that may come from another version of a type.
    input: Option<RefCell<InputNotes>>,
}

#[derive(Default)]
struct FailedRead {
    /// The path to the failure, innermost step first. Each step has the depth that it leads to.
    steps: Vec<(u32, PathStep)>,
    reason: Option<String>,
    /// Whether the failure has reached the root of the value, and so has ended a read.
    has_ended: bool,
}

impl<'a> Guard<'a> {
    /// A guard for one pass over an input of this size.
    pub fn new(input_bytes: usize) -> Self {
        let items_left = (input_bytes as u64).saturating_mul(ITEMS_PER_BYTE);
        Self {
            remap: None,
            longest: input_bytes.saturating_add(FREE_ITEMS),
            items_left: Cell::new(items_left.saturating_add(FREE_ITEMS as u64)),
            capacity_left: Cell::new(input_bytes),
            failure: RefCell::default(),
            unwritten: RefCell::default(),
            drops_fields: false,
            input: None,
        }
    }

    /// Prepares to read one value that another version of its type may have written.
    #[must_use]
    pub fn noting_input(self, drops_fields: bool) -> Self {
        Self { drops_fields, input: Some(RefCell::default()), ..self }
    }

    /// Calls `look` with the notes on the input, if they are kept.
    pub fn with_notes<T: Default>(&self, look: impl FnOnce(&mut InputNotes) -> T) -> T {
        self.input.as_ref().map(|input| look(&mut input.borrow_mut())).unwrap_or_default()
    }

    pub fn take_reading(&self) -> ReadingNotes {
        self.with_notes(|notes| core::mem::take(&mut notes.reading))
    }

    /// Compares the value that has been read with its input.
    pub fn compare_input(
        &self,
        value: &dyn erased_serde::Serialize,
        reread: Reread<'_>,
    ) -> Result<(), String> {
        self.with_notes(|notes| notes.compare(value, reread, self.drops_fields).err())
            .map_or(Ok(()), Err)
    }

    /// The message for a read that has failed with `error`, with the place of the failure.
    #[cold]
    pub fn explain(&self, error: String) -> String {
        let reason = self.take_reason().unwrap_or(error);
        match self.take_path() {
            path if path.is_empty() => reason,
            path => alloc::format!("at `{path}`: {reason}"),
        }
    }

    /// Passes every handle through `remap`. Where serde buffers a value, `remap` is also called for
    /// strings that only look like handles, but those strings stay as they are.
    #[must_use]
    pub fn remapping(self, remap: &'a dyn Fn(Entity) -> Entity) -> Self {
        Self { remap: Some(remap), ..self }
    }

    /// The names of fields that a struct accepts and the input left out: fields that got their
    /// defaults, and any aliases.
    pub fn take_unwritten(&self) -> Vec<&'static str> {
        self.unwritten.take()
    }

    /// Notes the fields of a struct that have no bit in `written`.
    #[cold]
    pub(super) fn note_unwritten(&self, fields: DeclaredNames, written: u128) {
        let mut unwritten = self.unwritten.borrow_mut();
        for (field, bit) in fields.iter().zip(0..u128::BITS) {
            if written >> bit & 1 == 0 && !unwritten.contains(field) {
                unwritten.push(field);
            }
        }
    }

    /// The field at which the last read failed, as in `stats.resist[2]`, or an empty path for the
    /// value as a whole. A map's entry is given by its position.
    pub fn take_path(&self) -> String {
        path_text(self.failure.borrow_mut().steps.drain(..).map(|(_, step)| step))
    }

    /// The limit that the last failed read broke, if any. The guard keeps the reason because
    /// postcard's errors drop their messages.
    pub fn take_reason(&self) -> Option<String> {
        self.failure.borrow_mut().reason.take()
    }

    /// Counts the item at this position of a sequence or map, and fails if the input is too short
    /// to hold so many items.
    #[inline(always)]
    pub(super) fn count_item<E: Error>(&self, position: usize) -> Result<(), E> {
        match self.items_left.get().checked_sub(1) {
            Some(left) if position < self.longest => {
                self.items_left.set(left);
                Ok(())
            }
            _ => Err(self.refuse(&"there are more items than an input of this size can hold")),
        }
    }

    /// Lowers a size hint, so that all the hints together don't exceed the size of the input.
    #[inline(always)]
    pub(super) fn limit_hint(&self, hint: usize) -> usize {
        let allowed = hint.min(self.capacity_left.get());
        self.capacity_left.set(self.capacity_left.get() - allowed);
        allowed
    }

    #[cold]
    pub(super) fn refuse<E: Error>(&self, reason: &dyn Display) -> E {
        self.failure
            .replace(FailedRead { reason: Some(reason.to_string()), ..FailedRead::default() });
        E::custom(reason)
    }

    /// Adds a step to the path of the failure that has come out of the part at `depth`.
    #[cold]
    pub(super) fn note_failure(&self, depth: u32, step: PathStep) {
        let mut failure = self.failure.borrow_mut();
        // A failure only travels outwards, so steps that are no deeper belong to an earlier
        // failure.
        if failure.has_ended || failure.steps.last().is_some_and(|&(last, _)| last <= depth) {
            *failure = FailedRead::default();
        }
        failure.steps.push((depth, step));
    }

    #[cold]
    pub(super) fn end_failure(&self) {
        self.note_failure(0, PathStep::Inside);
        self.failure.borrow_mut().has_ended = true;
    }
}
