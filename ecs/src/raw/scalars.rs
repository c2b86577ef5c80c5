//! Taking a value apart into scalars, each of which has its own array within a block.
//!
//! A block has one array of [`BLOCK`] values for each scalar. The arrays are grouped by the size
//! of their scalar, since LLVM vectorises a loop over mixed sizes only if it sees each size
//! through a pointer of its own.
//!
//! Invariants of the [`Address`] or [`Slicer`] that a method here is given:
//! 1. It was made for one type, at the start of a block of that type's column, and its rows
//!    are within that block and lent to it.
//! 2. That type's impl takes its scalars from it in the same order every time, so it always
//!    points at `BLOCK` values of the scalar that is asked for.
//! 3. `mix` is compiled but never run: see `Never` in `layout.rs`.

use core::marker::PhantomData;
use core::ops::BitOr;

use crate::collections::BLOCK;
use crate::entity::Entity;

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
pub struct Bases(pub(super) [*mut u8; SIZES]);

impl Bases {
    #[inline(always)]
    pub(super) const fn of(column: *mut u8) -> Self {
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
    pub(super) const fn of_whole(value: *mut u8) -> Self {
        Self { arrays: [value, value, value, value], lane: 0 }
    }

    #[inline(always)]
    pub(super) const fn whole<C>(&self) -> *mut C {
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

/// Mixes each scalar of a value with the one that is stored, on the branch that is `Never` taken.
pub struct Mixer {
    pub(super) at: Address,
    pub(super) is_min: bool,
    pub(super) is_wide: bool,
}

impl Mixer {
    /// Each operation folds away if the two are the same. They take turns, or LLVM would pack the
    /// fields of a scalar loop into one register for the sake of this branch.
    ///
    /// `|` also folds for a zero, and so lets a masked store of one through. But LLVM packs the
    /// fields of a wide value across `min` and `max`, which halves the speed of a scalar loop.
    #[inline(always)]
    pub(super) fn mix<T: Ord + BitOr<Output = T>>(&mut self, new: T, old: T) -> T {
        self.is_min = !self.is_min;
        match (self.is_min, self.is_wide) {
            (true, _) => new.min(old),
            (false, false) => new.max(old),
            (false, true) => new | old,
        }
    }
}

/// Marks the impl of a type that asked to be split.
pub struct Declared;
/// Marks the impl that `#[derive(Component)]` tries when no layout is named.
pub struct Guessed;

/// A value as a fixed sequence of scalars.
///
/// # Safety
///
/// Each method passes its address to the same types in the same order, once each, and `SHAPE`
/// is the sum of those types' shapes.
#[doc(hidden)]
pub unsafe trait Scalars<By = Declared>: Copy + Send + Sync + 'static {
    const SHAPE: Shape;
    fn load(at: &mut Address) -> Self;
    fn store(self, at: &mut Address);
    /// Mixes each scalar that AVX could store through a mask.
    fn mix(self, mixer: &mut Mixer) -> Self;
}

/// A type whose scalars the library knows, so that a split component has a slice for each: a
/// number of up to 64 bits, `bool`, `char`, [`Entity`], an array of up to 16 of these, a glam type
/// (feature `glam`), or a struct that derives it.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be split into scalars",
    label = "not a number, `bool`, `char`, `Entity`, array of up to 16, or `Split` struct",
    note = "add `#[derive(Split)]` if it is a `Copy` struct of yours, or store the component `whole`"
)]
pub unsafe trait Split: Scalars {
    /// The same shape with a slice in place of each scalar.
    #[doc(hidden)]
    type Slices<'a, B: Borrow>;
    #[doc(hidden)]
    fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> Self::Slices<'a, B>;
}

/// Lends consecutive rows of one block.
pub struct Slicer<'a, B> {
    pub(super) at: Address,
    pub(super) len: usize,
    borrow: PhantomData<(&'a (), B)>,
}

impl<B> Slicer<'_, B> {
    /// # Safety
    ///
    /// The `len` rows from `at` are in one block and hold values of the type that this is passed
    /// to, and may be borrowed as `B` for the slicer's lifetime.
    #[inline]
    pub(super) unsafe fn new(at: Address, len: usize) -> Self {
        Self { at, len, borrow: PhantomData }
    }
}

/// `&` or `&mut`, so that one generated struct serves for both kinds of slice.
#[doc(hidden)]
pub trait Borrow: sealed::SealedBorrow + 'static {
    type Slice<'a, T: 'static>;
    const MUTABLE: bool;

    /// # Safety
    ///
    /// As for [`core::slice::from_raw_parts`] or its `_mut` twin.
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> Self::Slice<'a, T>;
}

mod sealed {
    pub trait SealedBorrow {}
    impl SealedBorrow for super::Shared {}
    impl SealedBorrow for super::Unique {}
}

pub struct Shared;
pub struct Unique;

impl Borrow for Shared {
    type Slice<'a, T: 'static> = &'a [T];
    const MUTABLE: bool = false;

    #[inline]
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> &'a [T] {
        // SAFETY: this method requires exactly what `from_raw_parts` does.
        unsafe { core::slice::from_raw_parts(first, len) }
    }
}

impl Borrow for Unique {
    type Slice<'a, T: 'static> = &'a mut [T];
    const MUTABLE: bool = true;

    #[inline]
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> &'a mut [T] {
        // SAFETY: this method requires exactly what `from_raw_parts_mut` does.
        unsafe { core::slice::from_raw_parts_mut(first, len) }
    }
}

macro_rules! scalars {
    ($($scalar:ty as $bits:ty),*) => {$(
        // SAFETY: each method takes one array, of the scalar's own size.
        unsafe impl Scalars for $scalar {
            const SHAPE: Shape = Shape::scalars(size_of::<Self>(), 1);

            #[inline(always)]
            fn load(at: &mut Address) -> Self {
                // SAFETY: the next array is of this scalar (2), and the row is lent for reading
                // (1).
                unsafe { *next_cell!(at, $scalar) }
            }

            #[inline(always)]
            fn store(self, at: &mut Address) {
                // SAFETY: the next array is of this scalar (2), and the row is lent for writing
                // (1).
                unsafe { *next_cell!(at, $scalar) = self }
            }

            #[inline(always)]
            fn mix(mut self, mixer: &mut Mixer) -> Self {
                if const { size_of::<Self>() >= 4 } {
                    // SAFETY: `mix` is never run (3).
                    unsafe {
                        let (new, old) = (&raw mut self as *mut $bits, *next_cell!(mixer.at, $bits));
                        *new = mixer.mix(*new, old);
                    }
                }
                self
            }
        }

        // SAFETY: `slices` takes the same array as `load`.
        unsafe impl Split for $scalar {
            type Slices<'a, B: Borrow> = B::Slice<'a, Self>;

            #[inline]
            fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> B::Slice<'a, Self> {
                // SAFETY: the rows are within the block and lent as `B` (1). The next array is of
                // this scalar, and is taken only once (2).
                unsafe { B::slice(next_cell!(from.at, $scalar), from.len) }
            }
        }
    )*};
}

scalars!(
    u8 as i8,
    u16 as i16,
    u32 as i32,
    u64 as i64,
    usize as isize,
    i8 as i8,
    i16 as i16,
    i32 as i32,
    i64 as i64,
    isize as isize,
    f32 as i32,
    f64 as i64,
    bool as i8,
    char as i32,
    Entity as i64
);

/// Each length is spelled out: a loop might not be unrolled in time to be vectorised.
macro_rules! arrays {
    ($len:expr;) => {};
    ($len:expr; $first:ident $($rest:ident)*) => {
        // SAFETY: each method takes the elements in order.
        unsafe impl<T: Split> Scalars for [T; $len] {
            const SHAPE: Shape = T::SHAPE.times($len);

            #[inline(always)]
            fn load(at: &mut Address) -> Self {
                let $first = T::load(at);
                $(let $rest = T::load(at);)*
                [$first, $($rest),*]
            }

            #[inline(always)]
            fn store(self, at: &mut Address) {
                let [$first, $($rest),*] = self;
                $first.store(at);
                $($rest.store(at);)*
            }

            #[inline(always)]
            fn mix(self, mixer: &mut Mixer) -> Self {
                let [$first, $($rest),*] = self;
                [$first.mix(mixer), $($rest.mix(mixer)),*]
            }
        }

        // SAFETY: `slices` takes the elements in the same order as `load`.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Split> Split for [T; $len] {
            type Slices<'a, B: Borrow> = [T::Slices<'a, B>; $len];

            #[inline]
            fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> Self::Slices<'a, B> {
                core::array::from_fn(|_| T::slices(from))
            }
        }

        arrays!($len - 1; $($rest)*);
    };
}

arrays!(16; a b c d e f g h i j k l m n o p);

// SAFETY: the shape is empty, and no method takes an array.
unsafe impl<T: ?Sized + Send + Sync + 'static> Scalars for PhantomData<T> {
    const SHAPE: Shape = Shape::EMPTY;

    #[inline(always)]
    fn load(_: &mut Address) -> Self {
        Self
    }

    #[inline(always)]
    fn store(self, _: &mut Address) {}

    #[inline(always)]
    fn mix(self, _: &mut Mixer) -> Self {
        self
    }
}

// SAFETY: `slices` takes no array, like `load`.
unsafe impl<T: ?Sized + Send + Sync + 'static> Split for PhantomData<T> {
    type Slices<'a, B: Borrow> = ();

    fn slices<B: Borrow>(_: &mut Slicer<'_, B>) {}
}
