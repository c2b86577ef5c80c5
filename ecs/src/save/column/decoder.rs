//! Reading a run of values.

use alloc::string::{String, ToString};

use super::Saveable;
use super::plain::read_plain;
use super::tagged::{TAGGED_MARK, take_tagged};
use crate::encoding::{Guard, read, shape_of};
use crate::entity::Entity;
use crate::meta::Saving;

/// Reads values of one version.
#[derive(Clone)]
pub struct Decoder<'a> {
    rest: &'a [u8],
    /// Whether every value so far was plain.
    is_plain: bool,
    /// How many of the last bytes are in the tagged encoding.
    tagged_bytes: usize,
    guard: &'a Guard<'a>,
    version: u32,
    shape: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], guard: &'a Guard<'a>, version: u32) -> Self {
        Self { rest: bytes, is_plain: true, tagged_bytes: 0, guard, version, shape: 0 }
    }

    pub fn with_tagged_bytes(self, tagged_bytes: usize) -> Self {
        Self { is_plain: tagged_bytes == 0, tagged_bytes, ..self }
    }

    /// Reads what [`take_value`](super::Encoder::take_value) gave.
    pub fn of_value(bytes: &'a [u8], guard: &'a Guard<'a>, version: u32) -> Self {
        match bytes.strip_prefix(TAGGED_MARK) {
            Some(parts) => Self::new(parts, guard, version).with_tagged_bytes(parts.len()),
            None => Self::new(bytes, guard, version),
        }
    }

    /// The next value, migrated if need be. Its member's `check_version` has passed.
    #[inline(always)]
    pub fn next<T: Saveable>(&mut self, saving: &Saving<T>) -> Result<T, String> {
        match saving.migration(self.version) {
            None => self.exactly(),
            Some(migration) => self.apart(migration.decode),
        }
    }

    #[inline(always)]
    pub(super) fn exactly<T: Saveable>(&mut self) -> Result<T, String> {
        let may_be_plain = !core::mem::needs_drop::<T>() && self.is_plain;
        let Some((value, rest)) = (if may_be_plain { read_plain(self.rest) } else { None }) else {
            return self.apart(Self::guarded);
        };
        self.rest = rest;
        self.add_shape(value)
    }

    #[inline(always)]
    fn add_shape<T: Saveable>(&mut self, value: T) -> Result<T, String> {
        self.shape = self.shape.wrapping_add(shape_of(&value).map_err(|flaw| flaw.to_string())?);
        Ok(value)
    }

    /// Makes a call on a copy, so that this can stay in registers through the loop over a column.
    #[inline(always)]
    fn apart<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        let mut copy = self.clone();
        let result = call(&mut copy);
        *self = copy;
        result
    }

    #[inline(never)]
    fn guarded<T: Saveable>(&mut self) -> Result<T, String> {
        self.is_plain = false;
        if (1..=self.tagged_bytes).contains(&self.rest.len()) {
            let (value, digest) = take_tagged(&mut self.rest, self.guard)?;
            self.shape = self.shape.wrapping_add(digest);
            return Ok(value);
        }
        let mut from = postcard::Deserializer::from_bytes(self.rest);
        let value = read(&mut from, self.guard)
            .map_err(|error| self.guard.explain(error.to_string().to_lowercase()))?;
        self.rest = from.finalize().map_err(|error| error.to_string())?;
        self.add_shape(value)
    }

    /// Makes sure that the values took all the bytes, and have this sum of shapes.
    pub fn finish(self, shape: Option<u64>) -> Result<(), String> {
        match self.rest {
            [] if shape.is_none_or(|shape| shape == self.shape) => Ok(()),
            [] => Err("its fields, their types or its variants differ".into()),
            _ => Err("it takes fewer bytes than were saved".into()),
        }
    }
}

/// The one value in `bytes`, which this program wrote.
#[inline(never)]
pub fn decode_current<T: Saveable>(
    bytes: &[u8],
    remap: Option<&dyn Fn(Entity) -> Entity>,
) -> Option<T> {
    let guard = remap.into_iter().fold(Guard::new(bytes.len()), Guard::remapping);
    Decoder::of_value(bytes, &guard, 0).guarded().ok()
}
