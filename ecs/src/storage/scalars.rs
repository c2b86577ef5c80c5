//! Taking a value apart into scalars, each of which has its own array within a block.
//!
//! Invariants of a [`Reader`], [`Writer`] or [`Slicer`]:
//! 1. It is made for one type, at the start of a block of that type's column, and its rows
//!    are within that block and lent to it.
//! 2. That type's impl takes its scalars from it in the same order every time, so `array`
//!    always points at `BLOCK` values of the scalar that is asked for.

use core::marker::PhantomData;

use super::BLOCK;
use crate::entity::Entity;

/// Marks the impl of a type that asked to be split.
pub struct Declared;
/// Marks the impl that `#[derive(Component)]` tries when no layout is named.
pub struct Guessed;

/// A value as a fixed sequence of scalars.
///
/// # Safety
///
/// `load` and `store` pass their argument to the same types in the same order, once each,
/// and `BYTES` is the sum of those types' `BYTES`.
#[doc(hidden)]
pub unsafe trait Scalars<By = Declared>: Copy + Send + Sync + 'static {
    const COUNT: usize;
    const BYTES: usize;
    fn load(from: &mut Reader) -> Self;
    fn store(self, to: &mut Writer);
}

/// A type that a split component can have as a field: a number of up to 64 bits, `bool`,
/// `char`, [`Entity`], an array of up to 16 of these, a glam type (feature `glam`), or a struct that derives it.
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

/// Reads one row.
pub struct Reader {
    pub(super) array: *mut u8,
    pub(super) lane: usize,
}

/// Writes one row.
pub struct Writer {
    pub(super) array: *mut u8,
    pub(super) lane: usize,
    /// All ones, hidden from the optimiser; only for a row that holds a value already.
    ///
    /// LLVM turns `if c { v.x = -v.x }` into an AVX masked store, which is several times
    /// slower than a plain one. Storing `new & (old | ones)` hides that pattern, yet still
    /// folds to `old` for a field that is never written, so that its store is dropped.
    pub(super) ones: Option<u64>,
}

/// Lends consecutive rows of one block.
pub struct Slicer<'a, B> {
    array: *mut u8,
    lane: usize,
    len: usize,
    borrow: PhantomData<(&'a (), B)>,
}

impl<B> Slicer<'_, B> {
    /// # Safety
    ///
    /// The `len` rows from `lane` of `block` hold values of the type that this is passed
    /// to, and may be borrowed as `B` for the slicer's lifetime.
    #[inline]
    pub(crate) unsafe fn new(block: *mut u8, lane: usize, len: usize) -> Self {
        Self { array: block, lane, len, borrow: PhantomData }
    }
}

/// `&` or `&mut`, so that one generated struct serves for both kinds of slice.
#[doc(hidden)]
pub trait Borrow: sealed::Sealed + 'static {
    type Slice<'a, T: 'static>;

    /// # Safety
    ///
    /// As for [`core::slice::from_raw_parts`] or its `_mut` twin.
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> Self::Slice<'a, T>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Shared {}
    impl Sealed for super::Unique {}
}

pub struct Shared;
pub struct Unique;

impl Borrow for Shared {
    type Slice<'a, T: 'static> = &'a [T];

    #[inline]
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { core::slice::from_raw_parts(first, len) }
    }
}

impl Borrow for Unique {
    type Slice<'a, T: 'static> = &'a mut [T];

    #[inline]
    unsafe fn slice<'a, T: 'static>(first: *mut T, len: usize) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe { core::slice::from_raw_parts_mut(first, len) }
    }
}

/// The address of a cursor's row in its current array; the cursor moves to the next array.
/// A macro, and on addresses of whole arrays, so that unoptimised builds make no calls.
macro_rules! take {
    ($cursor:ident, $scalar:ty) => {{
        let array = $cursor.array as *mut [$scalar; BLOCK];
        $cursor.array = array.add(1) as *mut u8;
        &raw mut (*array)[$cursor.lane % BLOCK]
    }};
}

macro_rules! scalars {
    ($($scalar:ty as $bits:ty),*) => {$(
        // SAFETY: it takes one array, of its own size.
        unsafe impl Scalars for $scalar {
            const COUNT: usize = 1;
            const BYTES: usize = size_of::<Self>();

            #[inline(always)]
            fn load(from: &mut Reader) -> Self {
                // SAFETY: invariants 1 and 2.
                unsafe { *take!(from, Self) }
            }

            #[inline(always)]
            fn store(self, to: &mut Writer) {
                // SAFETY: invariants 1 and 2. A scalar has no padding, so it can be read
                // as bits, and with all of `ones` set the bits stored are those of `self`.
                unsafe {
                    let cell = take!(to, Self);
                    match to.ones {
                        None => *cell = self,
                        Some(ones) => {
                            let new = *(&raw const self as *const $bits);
                            let cell = cell as *mut $bits;
                            *cell = new & (*cell | ones as $bits);
                        }
                    }
                }
            }
        }

        // SAFETY: it takes the same array as `load`.
        unsafe impl Split for $scalar {
            type Slices<'a, B: Borrow> = B::Slice<'a, Self>;

            #[inline]
            fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> B::Slice<'a, Self> {
                // SAFETY: invariants 1 and 2; no array is taken twice.
                unsafe { B::slice(take!(from, Self), from.len) }
            }
        }
    )*};
}

scalars!(
    u8 as u8,
    u16 as u16,
    u32 as u32,
    u64 as u64,
    usize as usize,
    i8 as u8,
    i16 as u16,
    i32 as u32,
    i64 as u64,
    isize as usize,
    f32 as u32,
    f64 as u64,
    bool as u8,
    char as u32,
    Entity as u64
);

/// Each length is spelled out: a loop might not be unrolled in time to be vectorised.
macro_rules! arrays {
    ($len:expr;) => {};
    ($len:expr; $first:ident $($rest:ident)*) => {
        // SAFETY: both take the elements in order.
        unsafe impl<T: Split> Scalars for [T; $len] {
            const COUNT: usize = T::COUNT * $len;
            const BYTES: usize = T::BYTES * $len;

            #[inline(always)]
            fn load(from: &mut Reader) -> Self {
                let $first = T::load(from);
                $(let $rest = T::load(from);)*
                [$first, $($rest),*]
            }

            #[inline(always)]
            fn store(self, to: &mut Writer) {
                let [$first, $($rest),*] = self;
                $first.store(to);
                $($rest.store(to);)*
            }
        }

        // SAFETY: it takes the elements in order.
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

// SAFETY: it takes nothing.
unsafe impl<T: ?Sized + Send + Sync + 'static> Scalars for PhantomData<T> {
    const COUNT: usize = 0;
    const BYTES: usize = 0;

    #[inline(always)]
    fn load(_: &mut Reader) -> Self {
        Self
    }

    #[inline(always)]
    fn store(self, _: &mut Writer) {}
}

// SAFETY: it takes nothing.
unsafe impl<T: ?Sized + Send + Sync + 'static> Split for PhantomData<T> {
    type Slices<'a, B: Borrow> = ();

    fn slices<B: Borrow>(_: &mut Slicer<'_, B>) {}
}
