//! Reading values from an input that can't be trusted.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt::Display;
use core::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error};

use super::entity::BufferScope;
use super::guarded::Level;
use super::limits::ITEMS_PER_BYTE;
use super::names::Names;
use super::path::{Step, spell};
use crate::Entity;

/// How many items any input may have, however short.
const ALLOWANCE: usize = 4096;

/// Reads a value within the guard's limits, and remaps its handles.
///
/// In a human-readable format it also refuses unknown fields and an `f32` that is out of range,
/// takes `1` and `1.0` for each other, and takes `"NaN"`, `"inf"` and `"-inf"` for floats. Those
/// rules don't reach what serde buffers: `flatten`, and untagged or internally tagged enums.
#[inline]
pub fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
    guard: &Guard<'_>,
) -> Result<T, D::Error> {
    read_seed(PhantomData, from, guard)
}

/// As [`read`], with a seed.
#[inline]
pub fn read_seed<'de, S: DeserializeSeed<'de>, D: Deserializer<'de>>(
    seed: S,
    from: D,
    guard: &Guard<'_>,
) -> Result<S::Value, D::Error> {
    let from = Level::root(guard).wrap(from);
    let value = if from.is_human_readable() && guard.remap.is_some() {
        let _scope = BufferScope::enter();
        seed.deserialize(from)
    } else {
        seed.deserialize(from)
    };
    value.inspect_err(|_| guard.conclude())
}

/// What one input may cost, shared by all the values that are read from it.
pub struct Guard<'a> {
    pub(super) remap: Option<&'a dyn Fn(Entity) -> Entity>,
    /// Whether a text may spell no handle but the placeholder.
    pub(super) refuses_handles: bool,
    /// The most items in one sequence or map.
    longest: usize,
    /// How many more items may be read in all.
    fuel: Cell<u64>,
    /// How many more items may have room made for them before they are read.
    credit: Cell<usize>,
    failure: RefCell<Failure>,
    unwritten: RefCell<Vec<&'static str>>,
}

#[derive(Default)]
struct Failure {
    /// Innermost first, each with the depth that it leads to.
    steps: Vec<(u32, Step)>,
    reason: Option<String>,
    /// Whether it has ended a read.
    concluded: bool,
}

impl<'a> Guard<'a> {
    /// A guard for one pass over an input of this size.
    pub fn new(input_bytes: usize) -> Self {
        let fuel = (input_bytes as u64).saturating_mul(ITEMS_PER_BYTE);
        Self {
            remap: None,
            refuses_handles: false,
            longest: input_bytes.saturating_add(ALLOWANCE),
            fuel: Cell::new(fuel.saturating_add(ALLOWANCE as u64)),
            credit: Cell::new(input_bytes),
            failure: RefCell::default(),
            unwritten: RefCell::default(),
        }
    }

    /// Passes every handle through `remap`. Where serde buffers a value, it is also asked about
    /// strings that only look like handles; those stay as they are.
    #[must_use]
    pub fn remapping(self, remap: &'a dyn Fn(Entity) -> Entity) -> Self {
        Self { remap: Some(remap), ..self }
    }

    /// Refuses each handle that is written as text, except the placeholder.
    #[must_use]
    pub fn refusing_handles(self) -> Self {
        Self { refuses_handles: true, ..self }
    }

    /// The names that a struct takes and the input didn't give: fields that got their defaults,
    /// and any aliases.
    pub fn take_unwritten(&self) -> Vec<&'static str> {
        self.unwritten.take()
    }

    /// Notes the fields of a struct that have no bit in `written`.
    #[cold]
    pub(super) fn note_unwritten(&self, fields: Names, written: u128) {
        let mut unwritten = self.unwritten.borrow_mut();
        for (field, bit) in fields.iter().zip(0..u128::BITS) {
            if written >> bit & 1 == 0 && !unwritten.contains(field) {
                unwritten.push(field);
            }
        }
    }

    /// The field at which the last read failed, as in `stats.resist[2]`, or nothing for the value
    /// as a whole. A map's entry is given by its position.
    pub fn take_path(&self) -> String {
        spell(self.failure.borrow_mut().steps.drain(..).map(|(_, step)| step))
    }

    /// Which limit the last failed read broke, if any. postcard's errors drop their messages.
    pub fn take_reason(&self) -> Option<String> {
        self.failure.borrow_mut().reason.take()
    }

    /// Pays for the item at this position of a sequence or map.
    #[inline(always)]
    pub(super) fn spend<E: Error>(&self, position: usize) -> Result<(), E> {
        match self.fuel.get().checked_sub(1) {
            Some(left) if position < self.longest => {
                self.fuel.set(left);
                Ok(())
            }
            _ => Err(self.refuse(&"there are more items than an input of this size can hold")),
        }
    }

    /// Cuts a size hint down, so that all of them together don't exceed the input.
    #[inline(always)]
    pub(super) fn grant(&self, hint: usize) -> usize {
        let granted = hint.min(self.credit.get());
        self.credit.set(self.credit.get() - granted);
        granted
    }

    #[cold]
    pub(super) fn refuse<E: Error>(&self, reason: &dyn Display) -> E {
        self.failure.replace(Failure { reason: Some(reason.to_string()), ..Failure::default() });
        E::custom(reason)
    }

    /// Notes that a failure has come out of the part at `depth`.
    #[cold]
    pub(super) fn blame(&self, depth: u32, step: Step) {
        let mut failure = self.failure.borrow_mut();
        // A failure only travels outwards, so these steps are an earlier one's.
        if failure.concluded || failure.steps.last().is_some_and(|&(last, _)| last <= depth) {
            *failure = Failure::default();
        }
        failure.steps.push((depth, step));
    }

    #[cold]
    fn conclude(&self) {
        self.blame(0, Step::Inside);
        self.failure.borrow_mut().concluded = true;
    }
}
