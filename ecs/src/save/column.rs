//! Runs of one member's values in postcard, with the sum of their shapes.
//!
//! postcard doesn't describe itself, so a changed type could misread its bytes. The shapes of
//! the values that were written are summed, and so are those of the values that are read; a
//! difference is a changed type. From the first value that postcard can't hold, the rest of a run is
//! in the tagged encoding, and adds its digests to the sum.

mod plain;
mod tagged;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::plain::read_plain;
use self::tagged::{TAGGED_MARK, append_tagged, take_tagged};
use super::image::{Description, Section};
use crate::encoding::{Guard, TypeTree, digest_of, read, shape_of};
use crate::meta::{Erased, Migration, Saving};
use crate::raw::{ColumnSlice, Component, SpareBytes, write_spare};

/// A type that can be saved.
#[doc(hidden)]
pub trait Saveable: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Saveable for T {}

/// Appends values to a buffer.
pub struct Encoder<'a> {
    pub bytes: &'a mut Vec<u8>,
    /// Where the values start in `bytes`, and where those in the tagged encoding do.
    start: usize,
    tagged_start: Option<usize>,
    shapes: Shapes,
}

/// The shapes of the values that have been appended.
#[derive(Default)]
struct Shapes {
    sum: u64,
    /// Those that have been read back, and the latest of them, or zero.
    proven: HashSet<u64>,
    latest: u64,
    /// Kept only for a section of a save.
    tree: Option<TypeTree>,
}

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Appends a value, with no checks.
#[inline(always)]
pub fn append<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) -> postcard::Result<()> {
    value.serialize(&mut postcard::Serializer { output: Append(bytes) })
}

impl postcard::ser_flavors::Flavor for SpareBytes<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if self.try_append(bytes) { Ok(()) } else { Err(postcard::Error::SerializeBufferFull) }
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// As [`append`], but it starts again in a larger buffer if the value doesn't fit. With no growing
/// to do, the value's `serialize` is small enough to be inlined into the loop over a column.
#[inline(always)]
fn append_in_place<T: Serialize>(bytes: &mut Vec<u8>, value: &T) -> postcard::Result<()> {
    // One test for this much lets the optimiser drop those of a value with a fixed size.
    let likely_size = size_of::<T>().min(256);
    loop {
        let start = bytes.len();
        if bytes.capacity() - start >= likely_size
            && let Some(outcome) = write_spare(
                bytes,
                #[inline(always)]
                |output| {
                    let mut to = postcard::Serializer { output };
                    let outcome = value.serialize(&mut to);
                    (to.output, outcome)
                },
            )
        {
            return outcome;
        }
        core::hint::cold_path();
        let more = likely_size.max(bytes.capacity() - start + 1);
        *bytes = with_room(core::mem::take(bytes), more);
    }
}

/// It takes the buffer by value. If a call could see where that is, the loop over a column would
/// have to load its length again after every byte that it stored.
#[inline(never)]
fn with_room(mut bytes: Vec<u8>, more: usize) -> Vec<u8> {
    bytes.reserve(more);
    bytes
}

impl<'a> Encoder<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { start: bytes.len(), bytes, tagged_start: None, shapes: Shapes::default() }
    }

    /// An encoder that [describes](Self::finish) its values.
    pub fn for_section(bytes: &'a mut Vec<u8>) -> Self {
        let shapes = Shapes { tree: Some(TypeTree::default()), ..Shapes::default() };
        Self { shapes, ..Self::new(bytes) }
    }

    /// How many of the last bytes are in the tagged encoding.
    pub fn tagged_bytes(&self) -> usize {
        self.tagged_start.map_or(0, |start| self.bytes.len() - start)
    }

    /// Gives a section the length and the shape of its values.
    pub fn finish(self, section: &mut Section) -> Description {
        (section.shape, section.bytes) = (self.shapes.sum, (self.bytes.len() - self.start) as u64);
        let tagged_bytes = self.tagged_bytes() as u64;
        Description { tree: self.shapes.tree.unwrap_or_default(), tagged_bytes }
    }

    /// Takes out the one value that has been appended, in the form that [`Decoder::of_value`] reads.
    pub fn take_value(&mut self) -> Box<[u8]> {
        let mark = if self.tagged_start.take().is_some() { TAGGED_MARK } else { &[] };
        let value = [mark, &self.bytes[self.start..]].concat();
        self.bytes.truncate(self.start);
        value.into()
    }

    #[inline]
    pub fn push<T: Saveable>(&mut self, value: &T) -> Result<(), String> {
        if self.try_postcard(|shapes, bytes| shapes.append(bytes, value)) {
            return Ok(());
        }
        self.push_tagged(value)
    }

    /// Appends values of the component `C`.
    pub fn push_all<C: Component + Saveable>(
        &mut self,
        values: ColumnSlice<'_>,
    ) -> Result<(), String> {
        if self.try_postcard(|shapes, bytes| shapes.append_all::<C>(bytes, values.clone())) {
            return Ok(());
        }
        values.try_for_each(|value: &C| self.push_tagged(value))
    }

    /// Appends a value that [`take_value`](Self::take_value) gave, with no check and no shape. It
    /// returns false if the value is in postcard and can't be, since it follows a tagged one.
    pub fn push_encoded(&mut self, value: &[u8]) -> bool {
        let parts = value.strip_prefix(TAGGED_MARK);
        if parts.is_some() {
            self.tagged_start.get_or_insert(self.bytes.len());
        } else if self.tagged_start.is_some() {
            return false;
        }
        self.bytes.extend_from_slice(parts.unwrap_or(value));
        true
    }

    /// If `append` fails, this undoes it and turns to the tagged encoding.
    #[inline(always)]
    fn try_postcard(
        &mut self,
        append: impl FnOnce(&mut Shapes, &mut Vec<u8>) -> Result<(), NotPostcard>,
    ) -> bool {
        let (start, sum) = (self.bytes.len(), self.shapes.sum);
        if self.tagged_start.is_none()
            && append(&mut self.shapes, self.bytes).is_ok()
            && !self.bytes[start..].starts_with(TAGGED_MARK)
        {
            return true;
        }
        self.bytes.truncate(start);
        self.shapes.sum = sum;
        self.tagged_start.get_or_insert(start);
        false
    }

    fn push_tagged<T: Saveable>(&mut self, value: &T) -> Result<(), String> {
        self.shapes.sum = self.shapes.sum.wrapping_add(append_tagged(self.bytes, value)?);
        Ok(())
    }
}

/// The failure to write a value in postcard. If the fault is the value's, the tagged encoding
/// reports it.
struct NotPostcard;

impl Shapes {
    /// As an argument of its own, the buffer is known to overlap nothing.
    #[inline(never)]
    fn append_all<C: Component + Saveable>(
        &mut self,
        bytes: &mut Vec<u8>,
        values: ColumnSlice<'_>,
    ) -> Result<(), NotPostcard> {
        values.try_for_each(
            #[inline(always)]
            |value: &C| self.append(bytes, value),
        )
    }

    #[inline(always)]
    fn append<T: Saveable>(&mut self, bytes: &mut Vec<u8>, value: &T) -> Result<(), NotPostcard> {
        let shape = shape_of(value).map_err(|_| NotPostcard)?;
        let start = bytes.len();
        append_in_place(bytes, value).map_err(|_| NotPostcard)?;
        self.sum = self.sum.wrapping_add(shape);
        if self.latest == shape { Ok(()) } else { self.prove::<T>(&bytes[start..], shape) }
    }

    /// Reads the first value of each shape back, since postcard can write some types that it
    /// can't read, and adds it to the type tree.
    #[cold]
    fn prove<T: Saveable>(&mut self, bytes: &[u8], shape: u64) -> Result<(), NotPostcard> {
        if self.latest == 0 || !self.proven.contains(&shape) {
            let guard = Guard::new(bytes.len());
            let mut decoder = Decoder::new(bytes, &guard, 0);
            let value: T = decoder.exactly().map_err(|_| NotPostcard)?;
            decoder.finish(Some(shape)).map_err(|_| NotPostcard)?;
            if self.tree.as_mut().is_some_and(|tree| !tree.add(&value)) {
                return Err(NotPostcard);
            }
        }
        self.proven.extend(Some(self.latest).filter(|&latest| latest != 0));
        self.latest = shape;
        Ok(())
    }
}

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

    /// Reads what [`Encoder::take_value`] gave.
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
    fn exactly<T: Saveable>(&mut self) -> Result<T, String> {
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
            .map_err(|error| explain(error.to_string().to_lowercase(), self.guard))?;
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
#[inline(always)]
pub fn decode_current<T: Saveable>(bytes: &[u8]) -> Option<T> {
    #[inline(never)]
    fn guarded<T: Saveable>(bytes: &[u8]) -> Option<T> {
        Decoder::of_value(bytes, &Guard::new(bytes.len()), 0).guarded().ok()
    }

    let plain =
        if core::mem::needs_drop::<T>() || is_tagged(bytes) { None } else { read_plain(bytes) };
    plain.map(|(value, _)| value).or_else(|| guarded(bytes))
}

/// Whether a value that [`Encoder::take_value`] gave is in the tagged encoding.
#[inline]
pub fn is_tagged(value: &[u8]) -> bool {
    value.starts_with(TAGGED_MARK)
}

/// Stands in for `Clone`, which generic code can't name.
pub fn copy<T: Saveable>(value: &T) -> Result<T, String> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes);
    encoder.push(value)?;
    let bytes = encoder.take_value();
    Decoder::of_value(&bytes, &Guard::new(bytes.len()), 0).guarded()
}

#[cold]
fn explain(error: String, guard: &Guard<'_>) -> String {
    let reason = guard.take_reason().unwrap_or(error);
    match guard.take_path() {
        path if path.is_empty() => reason,
        path => format!("at `{path}`: {reason}"),
    }
}

/// Reads one value from any format, and gives it with the digest of what was written.
type Parse<T> = fn(
    &mut dyn erased_serde::Deserializer<'_>,
    &Guard<'_>,
    Inspect<'_>,
) -> erased_serde::Result<(T, u64)>;

/// Receives a value whose type is erased.
pub type Inspect<'a> = &'a mut dyn FnMut(&dyn erased_serde::Serialize);

impl Erased {
    #[inline(always)]
    pub(super) fn downcast<T: 'static>(self) -> &'static T {
        self.0.downcast_ref().expect("a derive gives `save` the type that it asks for")
    }
}

/// What a [`Migration`] holds.
pub struct OlderVersion<T> {
    decode: fn(&mut Decoder<'_>) -> Result<T, String>,
    parse: Parse<T>,
}

impl<T: 'static> Migration<T> {
    pub const fn of<Old: Saveable + Into<T>>() -> Self {
        let functions = const {
            &OlderVersion {
                decode: |from| from.exactly::<Old>().map(Old::into),
                parse: parse_as::<Old, T>,
            }
        };
        Self(Erased(functions), core::marker::PhantomData)
    }
}

fn parse_as<Old: Saveable + Into<T>, T>(
    from: &mut dyn erased_serde::Deserializer<'_>,
    guard: &Guard<'_>,
    inspect: Inspect<'_>,
) -> erased_serde::Result<(T, u64)> {
    let value: Old = read(from, guard)?;
    let digest = digest_of(&value).map_err(serde::de::Error::custom)?;
    inspect(&value);
    Ok((value.into(), digest))
}

impl<T: Saveable> Saving<T> {
    /// `None` for the current version.
    #[inline(always)]
    fn migration(&self, version: u32) -> Option<&'static OlderVersion<T>> {
        let age = self.version.checked_sub(version)?.checked_sub(1)?;
        Some(self.older.iter().rev().nth(age as usize)?.0.downcast())
    }

    pub(super) fn parser(&self, version: u32) -> Parse<T> {
        self.migration(version).map_or(parse_as::<T, T>, |migration| migration.parse)
    }
}
