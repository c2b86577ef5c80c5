//! Where the scalars of a split component are within a block.
//!
//! A block has one array of [`BLOCK`] values for each scalar. The arrays are grouped by the size
//! of their scalar, since LLVM vectorises a loop over mixed sizes only if it sees each size
//! through a pointer of its own.

use crate::collections::BLOCK;

/// How many sizes a scalar can have: 1, 2, 4 and 8 bytes. A size's number is its logarithm.
pub const SIZES: usize = 4;

/// The scalars of a type.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Shape {
    /// How many there are of each size.
    counts: [usize; SIZES],
    /// Whether some are the words of an opaque field.
    opaque: bool,
}

impl Shape {
    pub const EMPTY: Self = Self { counts: [0; SIZES], opaque: false };

    pub(super) const fn scalars(bytes: usize, count: usize) -> Self {
        let mut shape = Self::EMPTY;
        shape.counts[bytes.ilog2() as usize] = count;
        shape
    }

    pub(super) const fn words(bytes: usize, count: usize) -> Self {
        Self { opaque: true, ..Self::scalars(bytes, count) }
    }

    pub const fn and(self, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.counts, other.counts);
        Self { counts: [a + e, b + f, c + g, d + h], opaque: self.opaque || other.opaque }
    }

    pub(super) const fn times(self, len: usize) -> Self {
        let [a, b, c, d] = self.counts;
        Self { counts: [a * len, b * len, c * len, d * len], ..self }
    }

    /// The number of scalars, unless a field is opaque.
    pub(crate) const fn count(self) -> Option<usize> {
        let [a, b, c, d] = self.counts;
        if self.opaque { None } else { Some(a + b + c + d) }
    }

    /// The bytes that a row has in scalars of each size.
    pub(super) const fn bytes_by_size(self) -> [usize; SIZES] {
        let [a, b, c, d] = self.counts;
        [a, 2 * b, 4 * c, 8 * d]
    }

    pub(super) const fn bytes(self) -> usize {
        let [a, b, c, d] = self.bytes_by_size();
        a + b + c + d
    }

    /// Where the arrays of each size start in a block.
    pub(super) const fn offsets(self) -> [usize; SIZES] {
        let [a, b, c, _] = self.bytes_by_size();
        [0, a * BLOCK, (a + b) * BLOCK, (a + b + c) * BLOCK]
    }
}

/// The start of a column, once for each size of scalar. The pointers are equal, but each may be
/// valid only for the arrays of its size. Whole values are reached through the first.
#[derive(Clone, Copy)]
pub struct Bases(pub(crate) [*mut u8; SIZES]);

impl Bases {
    #[inline(always)]
    pub(crate) const fn of(column: *mut u8) -> Self {
        Self([column, column, column, column])
    }
}

/// Where one row's value is.
#[derive(Clone, Copy)]
pub struct Address {
    /// If split, the next array of each size in the row's block. If whole, the value.
    pub(super) arrays: [*mut u8; SIZES],
    pub(super) lane: usize,
}

impl Address {
    #[inline(always)]
    pub(crate) const fn of_whole(value: *mut u8) -> Self {
        Self { arrays: [value, value, value, value], lane: 0 }
    }

    #[inline(always)]
    pub(crate) const fn whole<C>(&self) -> *mut C {
        self.arrays[0] as *mut C
    }
}

/// The row's cell in the next array of a scalar's size; the address moves on to the array after.
/// A macro, so that unoptimised builds make fewer calls.
macro_rules! next_cell {
    ($at:expr, $scalar:ty) => {{
        let next = &mut $at.arrays[const { size_of::<$scalar>().ilog2() as usize }];
        let array = *next as *mut [$scalar; $crate::collections::BLOCK];
        *next = array.add(1) as *mut u8;
        (array as *mut $scalar).add($at.lane)
    }};
}

pub(super) use next_cell;
