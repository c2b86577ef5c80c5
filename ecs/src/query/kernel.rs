//! The inner loop: a function applied to consecutive rows that all match.
//!
//! LLVM vectorises it only if it knows that the columns being written overlap nothing else.
//! It learns that from `&mut` arguments, so those columns are passed as such. It remembers
//! this when it inlines the loop itself, but not if it is made to by `inline(always)`.
//!
//! On x86-64 the loop is built twice: as it is, and for AVX2. Neither build fuses or reorders
//! floating-point operations, so their results are the same.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr;

use super::{Columns, QueryData, Row};
use crate::storage::{BLOCK, Storage};

/// How many written columns are passed as arguments. Any more are still correct, and LLVM
/// tests them for overlap at run time.
const EXCLUSIVE: usize = 4;

type Bytes = [MaybeUninit<u8>];

/// Consecutive rows of a table, or of a sparse set, starting at a block.
#[derive(Clone, Copy)]
pub struct Run<'w> {
    storage: &'w Storage,
    /// The entities of the whole table.
    entities: *const u32,
    first_block: usize,
    len: usize,
}

impl<'w> Run<'w> {
    #[inline(always)]
    pub fn new(storage: &'w Storage, entities: &[u32], rows: Range<usize>) -> Self {
        debug_assert!(rows.is_empty() || rows.start.is_multiple_of(BLOCK));
        debug_assert!(rows.end <= entities.len());
        let (first_block, len) = (rows.start / BLOCK, rows.end - rows.start);
        Self { storage, entities: entities.as_ptr(), first_block, len }
    }
}

/// Lends one row to `visit`, which also gets the entity's index.
///
/// # Safety
///
/// As for the methods of [`QueryData`].
#[inline(always)]
pub unsafe fn visit_row<Q: QueryData>(
    cursor: Q::Cursor,
    row: Row<'_>,
    ones: Option<u64>,
    visit: &mut impl FnMut(Q::Arg<'_>, u32),
) {
    // SAFETY: the caller's promise, in the order that the trait asks for.
    unsafe {
        let mut held = Q::hold(cursor, row);
        (*visit)(Q::lend(&mut held), row.index);
        Q::release(&held, ones);
    }
}

/// One build of the loop.
pub trait Kernel: Copy {
    /// # Safety
    ///
    /// The processor has this kernel's instructions.
    unsafe fn new() -> Self;

    /// Lends every row of a run to `visit`.
    ///
    /// # Safety
    ///
    /// As for the methods of [`QueryData`], for each row. The run ends at the end of a block
    /// or of its table, so the blocks that it touches are wholly the caller's.
    unsafe fn visit_run<Q: QueryData, const DENSE: bool>(
        self,
        cursor: Q::Cursor,
        run: Run<'_>,
        visit: &mut impl FnMut(Q::Arg<'_>, u32),
    );
}

macro_rules! kernels {
    ($($name:ident $(#[$features:meta])? has_masked_stores: $masked:expr;)*) => {$(
        /// It holds the `ones` of a `Writer`.
        #[derive(Clone, Copy)]
        pub struct $name(u64);

        impl Kernel for $name {
            #[inline(always)]
            unsafe fn new() -> Self {
                Self(if $masked { core::hint::black_box(u64::MAX) } else { u64::MAX })
            }

            #[inline(always)]
            unsafe fn visit_run<Q: QueryData, const DENSE: bool>(
                self,
                mut cursor: Q::Cursor,
                run: Run<'_>,
                visit: &mut impl FnMut(Q::Arg<'_>, u32),
            ) {
                let none = ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0);
                let mut lent = Lend { run, columns: [none; EXCLUSIVE], count: 0 };
                Q::written(&mut cursor, &mut lent);
                let [a, b, c, d] = lent.columns;
                // SAFETY: each is empty, or the part of a column that only this run may use.
                let (a, b, c, d) = unsafe { (&mut *a, &mut *b, &mut *c, &mut *d) };
                // SAFETY: the caller's promise, and that of `new`.
                unsafe { self.rows::<Q, DENSE>(a, b, c, d, cursor, run, visit) }
            }
        }

        impl $name {
            $(#[$features])?
            #[inline]
            #[allow(clippy::too_many_arguments)]
            unsafe fn rows<Q: QueryData, const DENSE: bool>(
                self,
                a: &mut Bytes,
                b: &mut Bytes,
                c: &mut Bytes,
                d: &mut Bytes,
                mut cursor: Q::Cursor,
                run: Run<'_>,
                visit: &mut impl FnMut(Q::Arg<'_>, u32),
            ) {
                let Run { storage, entities, first_block, len } = run;
                let columns = [a as *mut Bytes, b, c, d];
                Q::written(&mut cursor, &mut Restore { first_block, columns, count: 0 });
                let ones = if $masked { Some(self.0) } else { None };
                let (mut block, mut left) = (first_block, len);
                while left != 0 {
                    // Whole values are one array, so their blocks need no loops of their own.
                    let lanes = if !Q::SPLIT || left < BLOCK { left } else { BLOCK };
                    let mut lane = 0;
                    while lane < lanes {
                        // SAFETY: the row is in the run, and the promise of `visit_run` holds.
                        unsafe {
                            let index = *entities.wrapping_add(block * BLOCK + lane);
                            let row = Row { storage, block, lane, index, dense: DENSE };
                            visit_row::<Q>(cursor, row, ones, visit);
                        }
                        lane += 1;
                    }
                    block += 1;
                    left -= lanes;
                }
            }
        }
    )*};
}

kernels!(Portable has_masked_stores: cfg!(target_feature = "avx"););
#[cfg(target_arch = "x86_64")]
kernels!(Avx2 #[target_feature(enable = "avx2")] has_masked_stores: true;);

/// Whether AVX2 may speed up a loop over `Q`. Whole values that are SIMD vectors already are not
/// vectorised across rows, and a wide copy of what a narrow function has just written stalls.
pub const fn gains_from_tuning<Q: QueryData>() -> bool {
    Q::SPLIT || !Q::VECTORS
}

/// Defines a function twice, as `$name::portable` and `$name::tuned`, each with its own kernel.
/// `tuned` may be called only if the world's settings say so. Choosing for a whole function
/// lets the loops over tables and rows be compiled as one.
macro_rules! for_each_kernel {
    (unsafe fn $name:ident[$($generics:tt)*]($($arguments:tt)*) $(-> $output:ty)?, |$kernel:ident| $body:expr) => {
        mod $name {
            use super::*;

            #[inline(never)]
            pub unsafe fn portable<$($generics)*>($($arguments)*) $(-> $output)? {
                // SAFETY: it needs no instructions of its own.
                let $kernel = unsafe { <$crate::query::Portable as $crate::query::Kernel>::new() };
                $body
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2")]
            pub unsafe fn tuned<$($generics)*>($($arguments)*) $(-> $output)? {
                // SAFETY: the settings choose this function only on a processor with AVX2.
                let $kernel = unsafe { <$crate::query::Avx2 as $crate::query::Kernel>::new() };
                $body
            }

            #[cfg(not(target_arch = "x86_64"))]
            pub use portable as tuned;
        }
    };
}

pub(crate) use for_each_kernel;

/// Collects the part of each written column that a run covers.
struct Lend<'w> {
    run: Run<'w>,
    columns: [*mut Bytes; EXCLUSIVE],
    count: usize,
}

impl Columns for Lend<'_> {
    #[inline(always)]
    fn visit(&mut self, column: &mut *mut u8, row_bytes: usize, split: bool) {
        // An optional term's column is null in a table that lacks it.
        if self.count < EXCLUSIVE && !column.is_null() {
            let rows = if split { self.run.len.div_ceil(BLOCK) * BLOCK } else { self.run.len };
            let start = column.wrapping_add(self.run.first_block * BLOCK * row_bytes);
            self.columns[self.count] =
                ptr::slice_from_raw_parts_mut(start.cast(), rows * row_bytes);
        }
        self.count += 1;
    }
}

/// Derives each written column's pointer anew from the kernel's argument for it.
struct Restore {
    first_block: usize,
    columns: [*mut Bytes; EXCLUSIVE],
    count: usize,
}

impl Columns for Restore {
    #[inline(always)]
    fn visit(&mut self, column: &mut *mut u8, row_bytes: usize, _: bool) {
        if self.count < EXCLUSIVE {
            let start = self.columns[self.count] as *mut u8;
            *column = start.wrapping_sub(self.first_block * BLOCK * row_bytes);
        }
        self.count += 1;
    }
}
