//! Writing a run of values.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::buffer::append_in_place;
use super::tagged::{TAGGED_MARK, append_tagged, is_tagged};
use super::{Decoder, Saveable};
use crate::encoding::{Guard, TypeTree, shape_of};
use crate::raw::{ColumnSlice, Component};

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

    /// The sum of the values' shapes, their length in bytes, and the type of those in postcard.
    pub fn finish(self) -> (u64, usize, TypeTree) {
        (self.shapes.sum, self.bytes.len() - self.start, self.shapes.tree.unwrap_or_default())
    }

    /// Takes out the one value that has been appended, in the form that [`Decoder::of_value`] reads.
    pub fn take_value(&mut self) -> Box<[u8]> {
        let bytes = &self.bytes[self.start..];
        let value = match self.tagged_start.take() {
            Some(_) => [TAGGED_MARK, bytes].concat().into(),
            None => bytes.into(),
        };
        self.bytes.truncate(self.start);
        value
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
            && !is_tagged(&self.bytes[start..])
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
