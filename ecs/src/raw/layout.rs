//! The two ways to lay out a column. Both are a run of blocks of [`BLOCK`] rows.
//!
//! Invariants, which every `unsafe fn` here requires of its arguments:
//! 1. A column, or an address in one, was allocated for `C` in this layout, and has room for the
//!    rows that are named. A split column has room for whole blocks.
//! 2. A row that is read holds a value, and nothing is writing it.
//! 3. Nothing else is using a row that is written.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ops::Range;
use core::ptr;

use super::scalars::{Address, Bases, Mixer, SIZES, Scalars};
use crate::collections::BLOCK;

/// False, in a way that the optimiser can't see through. It keeps stores from being masked ones.
///
/// LLVM turns `if c { v.x = -v.x }` into an AVX masked store, which on AMD's processors is several
/// times slower than a plain one. A branch that would change each written scalar hides that
/// pattern. Scalar code pays one predicted jump for it, and a field that is never written still
/// folds to its old value, so that its store is dropped.
#[derive(Clone, Copy)]
pub struct Never(bool);

impl Never {
    /// For a store that is in no vectorised loop.
    pub(super) const PLAINLY: Self = Self(false);

    /// It varies with the lane, so that LLVM can't hoist the test out of the loop, and with the
    /// component, so that LLVM can't merge two such branches and the stores between them.
    #[inline(always)]
    pub(super) fn at(zero: HiddenZero, lane: usize, component: usize) -> Self {
        match zero.0 {
            Some(zero) => Self(zero.rotate_left(component as u32).wrapping_add(lane as i32) < 0),
            None => Self::PLAINLY,
        }
    }
}

/// A zero that the optimiser doesn't know of, for a kernel with masked stores.
#[derive(Clone, Copy)]
pub struct HiddenZero(Option<i32>);

impl HiddenZero {
    pub(super) const UNUSED: Self = Self(None);

    #[inline(always)]
    pub(super) fn new() -> Self {
        // SAFETY: it reads a constant.
        Self(Some(unsafe { ptr::read_volatile(&0) }))
    }
}

/// How the values of `C` are arranged in a column.
///
/// # Safety
///
/// Implemented only here.
#[allow(clippy::missing_safety_doc, reason = "stated once, at the top of the file")]
pub unsafe trait ColumnLayout<C>: 'static {
    const SPLIT: bool;
    const ROW_BYTES: usize;
    /// For each pointer of [`Bases`]: where its part of a block starts, and its bytes in a row.
    const PARTS: ([usize; SIZES], [usize; SIZES]);

    /// What a borrower must keep to be lent a real reference: a split value's local copy.
    type Local;

    unsafe fn address(column: &Bases, block: usize, lane: usize) -> Address;

    /// Copies the value out. The caller must not use both it and the row.
    unsafe fn read(at: Address) -> C;

    /// Overwrites the row, which may be uninitialised, and drops nothing.
    unsafe fn write(at: Address, value: C);

    unsafe fn fetch(at: Address) -> Self::Local;

    /// What `fetch` would give for a row with this value.
    fn local(value: &C) -> Self::Local;

    /// Where the borrowed value is.
    fn locate(whole: *mut C, local: *mut Self::Local) -> *mut C;

    /// Ends a mutable borrow.
    unsafe fn write_back(at: Address, local: &Self::Local, never: Never);

    /// Moves `row` to `to_row` of another column, and `last` into the gap.
    unsafe fn move_row(column: *mut u8, row: usize, last: usize, to: *mut u8, to_row: usize);

    /// Moves `last` to `row`. A value that must still be dropped ends up in `last`.
    unsafe fn retire_row(column: *mut u8, row: usize, last: usize);

    #[inline(always)]
    unsafe fn row(column: *mut u8, row: usize) -> Address {
        // SAFETY: the column has room for the row (1), which is this lane of this block.
        unsafe { Self::address(&Bases::of(column), row / BLOCK, row % BLOCK) }
    }

    /// Lends a row's value, which nothing may be writing.
    #[inline(always)]
    unsafe fn peek<R>(at: Address, look: impl FnOnce(&C) -> R) -> R {
        // SAFETY: the row holds a value that nothing is writing (2).
        let mut local = unsafe { Self::fetch(at) };
        // SAFETY: `locate` gives the local copy or the row, and neither changes during the call
        // (2).
        look(unsafe { &*Self::locate(at.whole(), &raw mut local) })
    }
}

/// Each block that has any of these rows, with their lanes in it.
#[inline(always)]
pub(super) fn by_block(rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (rows.start / BLOCK..rows.end.div_ceil(BLOCK)).map(move |block| {
        let first = block * BLOCK;
        (block, rows.start.saturating_sub(first)..BLOCK.min(rows.end - first))
    })
}

/// One array of values.
pub struct Whole;

impl Whole {
    #[inline(always)]
    pub(super) unsafe fn at<C>(column: *mut u8, row: usize) -> *mut C {
        // SAFETY: the column is an array of `C` with room for the row (1).
        unsafe { (column as *mut C).add(row) }
    }
}

/// As [`ptr::write`], but a small value goes word by word. Copied as bytes, the parts of a bundle
/// take a detour through the stack, where each load that spans two stores stalls.
#[inline(always)]
unsafe fn write_words<C>(to: *mut C, value: C) {
    /// Any bytes at any address, padding and parts of pointers too.
    #[repr(C, packed)]
    struct Word<T>(MaybeUninit<T>);

    if const { size_of::<C>() > 128 || !size_of::<C>().is_multiple_of(4) } {
        // SAFETY: `to` is an aligned row of `C` (1) that nothing else is using (3).
        return unsafe { ptr::write(to, value) };
    }
    let value = ManuallyDrop::new(value);
    let from = &raw const value;
    macro_rules! copy {
        ($word:ty, $offset:expr) => {
            // SAFETY: the word is within the value and so within the row, which may be written (3).
            unsafe {
                (*(to.byte_add($offset) as *mut Word<$word>)).0 =
                    (*(from.byte_add($offset) as *const Word<$word>)).0;
            }
        };
    }
    // The optimiser would turn a loop back into a copy of bytes.
    macro_rules! copy_each {
        ($($word:literal)*) => {$(
            if const { $word < size_of::<C>() / 8 } {
                copy!(u64, $word * 8);
            }
        )*};
    }
    copy_each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    if const { size_of::<C>() % 8 == 4 } {
        copy!(u32, size_of::<C>() - 4);
    }
}

// SAFETY: row `n` is the `n`th element of an array of `C`.
unsafe impl<C> ColumnLayout<C> for Whole {
    const SPLIT: bool = false;
    const ROW_BYTES: usize = size_of::<C>();
    const PARTS: ([usize; SIZES], [usize; SIZES]) = ([0; SIZES], [size_of::<C>(), 0, 0, 0]);
    type Local = ();

    #[inline(always)]
    unsafe fn address(column: &Bases, block: usize, lane: usize) -> Address {
        // SAFETY: the column is an array of `C` with room for the row (1).
        Address::of_whole(unsafe { Self::at::<C>(column.0[0], block * BLOCK + lane) } as *mut u8)
    }

    #[inline(always)]
    unsafe fn row(column: *mut u8, row: usize) -> Address {
        // SAFETY: the column is an array of `C` with room for the row (1).
        Address::of_whole(unsafe { Self::at::<C>(column, row) } as *mut u8)
    }

    #[inline(always)]
    unsafe fn read(at: Address) -> C {
        // SAFETY: the address is that of a whole `C` (1), and the row holds a value (2).
        unsafe { ptr::read(at.whole()) }
    }

    #[inline(always)]
    unsafe fn write(at: Address, value: C) {
        // SAFETY: the address is that of a whole `C` (1), and nothing else is using the row (3).
        unsafe { write_words(at.whole(), value) }
    }

    #[inline(always)]
    unsafe fn fetch(_: Address) {}

    fn local(_: &C) {}

    #[inline(always)]
    fn locate(whole: *mut C, _: *mut ()) -> *mut C {
        whole
    }

    #[inline(always)]
    unsafe fn write_back(_: Address, (): &(), _: Never) {}

    #[inline]
    unsafe fn move_row(column: *mut u8, row: usize, last: usize, to: *mut u8, to_row: usize) {
        // SAFETY: all three rows are in their columns (1), which are distinct. `copy` allows `row
        // == last`.
        unsafe {
            let gap = Self::at::<C>(column, row);
            ptr::copy_nonoverlapping(gap, Self::at(to, to_row), 1);
            ptr::copy(Self::at(column, last), gap, 1);
        }
    }

    #[inline]
    unsafe fn retire_row(column: *mut u8, row: usize, last: usize) {
        // SAFETY: both rows are in the column (1), and they are swapped only if they differ.
        unsafe {
            let (gap, last) = (Self::at::<C>(column, row), Self::at(column, last));
            if !mem::needs_drop::<C>() {
                ptr::copy(last, gap, 1);
            } else if gap != last {
                ptr::swap_nonoverlapping(gap, last, 1);
            }
        }
    }
}

/// Within each block, one array for each scalar.
///
/// A borrower gets a reference to a local copy, which is stored back afterwards. Once that
/// is inlined, the optimiser drops the fields that aren't used and vectorises across rows.
pub struct Fieldwise<By>(PhantomData<By>);

// SAFETY: a block has `BLOCK` values of each scalar, which is what an address walks over. Every
// array is a multiple of 64 bytes long and columns are aligned to 64, so each array is aligned.
unsafe impl<C: Scalars<By>, By: 'static> ColumnLayout<C> for Fieldwise<By> {
    const SPLIT: bool = true;
    // Blocks of a large power of two would put one field of them all in a few cache sets.
    const ROW_BYTES: usize = {
        let bytes = C::SHAPE.bytes();
        bytes + (bytes != 0 && bytes % 32 == 0) as usize
    };
    const PARTS: ([usize; SIZES], [usize; SIZES]) = (C::SHAPE.offsets(), C::SHAPE.bytes_by_size());
    /// Not a bare `C`, in whose enums an `Option` of a guard would keep its `None`. The optimiser
    /// would then have to test each row for that.
    type Local = MaybeUninit<C>;

    #[inline(always)]
    unsafe fn address(column: &Bases, block: usize, lane: usize) -> Address {
        let offset = block * const { BLOCK * <Self as ColumnLayout<C>>::ROW_BYTES };
        macro_rules! first_arrays {
            ($($size:literal)*) => {[$(
                if const { C::SHAPE.bytes_by_size()[$size] == 0 } {
                    const { ptr::null_mut() }
                } else {
                    // SAFETY: a split column has room for the whole block (1).
                    unsafe { column.0[$size].add(offset + const { C::SHAPE.offsets()[$size] }) }
                }
            ),*]};
        }
        Address { arrays: first_arrays!(0 1 2 3), lane }
    }

    #[inline(always)]
    unsafe fn read(at: Address) -> C {
        C::load(&mut { at })
    }

    #[inline(always)]
    unsafe fn write(at: Address, value: C) {
        value.store(&mut { at });
    }

    #[inline(always)]
    unsafe fn fetch(at: Address) -> MaybeUninit<C> {
        MaybeUninit::new(C::load(&mut { at }))
    }

    fn local(value: &C) -> MaybeUninit<C> {
        MaybeUninit::new(*value)
    }

    #[inline(always)]
    fn locate(_: *mut C, local: *mut MaybeUninit<C>) -> *mut C {
        local as *mut C
    }

    #[inline(always)]
    unsafe fn write_back(at: Address, local: &MaybeUninit<C>, never: Never) {
        // SAFETY: `fetch` and `local` make every local copy with a value.
        let mut value = unsafe { local.assume_init() };
        if never.0 {
            core::hint::cold_path();
            let is_wide = const { C::SHAPE.bytes() > 32 };
            value = value.mix(&mut Mixer { at, is_min: true, is_wide });
        }
        value.store(&mut { at });
    }

    #[inline]
    unsafe fn move_row(column: *mut u8, row: usize, last: usize, to: *mut u8, to_row: usize) {
        // SAFETY: `row` and `last` hold values (2), and `to` has room for its row (1).
        unsafe {
            let value: C = Self::read(<Self as ColumnLayout<C>>::row(column, row));
            Self::write(<Self as ColumnLayout<C>>::row(to, to_row), value);
            <Self as ColumnLayout<C>>::retire_row(column, row, last);
        }
    }

    #[inline]
    unsafe fn retire_row(column: *mut u8, row: usize, last: usize) {
        // SAFETY: `last` holds a value (2), and the `Copy` value in `row` needs no drop.
        unsafe {
            let value: C = Self::read(<Self as ColumnLayout<C>>::row(column, last));
            Self::write(<Self as ColumnLayout<C>>::row(column, row), value);
        }
    }
}

/// The layout of a component that can be lent in place.
#[diagnostic::on_unimplemented(
    message = "`{C}` is stored split, so there is no `{C}` in the world to refer to",
    label = "needs a component that is stored whole",
    note = "copy the value out with `*`, keep the guard, or add `#[component(whole)]` to `{C}`"
)]
pub trait InPlace<C>: sealed::SealedLayout {}

impl<C> InPlace<C> for Whole {}

mod sealed {
    pub trait SealedLayout {}
    impl SealedLayout for super::Whole {}
}

/// Turns the derive's constant verdict into a layout.
pub struct If<const SPLIT: bool>;

#[doc(hidden)]
pub trait Choose<By> {
    type Layout;
}

impl<By> Choose<By> for If<true> {
    type Layout = Fieldwise<By>;
}

impl<By> Choose<By> for If<false> {
    type Layout = Whole;
}
