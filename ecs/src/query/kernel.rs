//! The inner loop: a function applied to consecutive rows that all match.
//!
//! LLVM vectorises it only if it knows that the columns being written overlap nothing else.
//! It learns that from `&mut` arguments, so those columns are passed as such to a function
//! that isn't inlined. The same loop is built twice on x86-64: as it is, and for AVX2.
//! Neither build fuses or reorders floating-point operations, so their results are the same.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr;

use super::{Columns, QueryData, Row};
use crate::storage::{BLOCK, Storage};
use crate::world::Core;

/// How many written columns are passed as arguments. Any more are still correct, and LLVM
/// tests them for overlap at run time.
const EXCLUSIVE: usize = 4;

type Bytes = [MaybeUninit<u8>];

/// Consecutive rows of a table, or of a sparse set, starting at a block.
#[derive(Clone, Copy)]
pub struct Run<'w> {
    pub storage: &'w Storage,
    /// The entities of the whole table.
    pub entities: *const u32,
    pub first_block: usize,
    pub len: usize,
}

impl<'w> Run<'w> {
    #[inline(always)]
    pub fn new(storage: &'w Storage, entities: &[u32], rows: Range<usize>) -> Self {
        debug_assert!(rows.start.is_multiple_of(BLOCK) && rows.end <= entities.len());
        Self {
            storage,
            entities: entities.as_ptr(),
            first_block: rows.start / BLOCK,
            len: rows.end - rows.start,
        }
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

/// Lends every row of a run to `visit`.
///
/// # Safety
///
/// As for the methods of [`QueryData`], for each row. The run ends at the end of a block or
/// of its table, so the blocks that it touches are wholly the caller's.
#[inline(always)]
pub unsafe fn visit_run<Q: QueryData, const DENSE: bool>(
    core: &Core,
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
    #[cfg(target_arch = "x86_64")]
    if core.settings.avx2() {
        // SAFETY: the caller's promise, and the processor has AVX2.
        return unsafe { avx2::<Q, DENSE>(a, b, c, d, cursor, run, visit) };
    }
    let _ = core;
    // SAFETY: the caller's promise.
    unsafe { portable::<Q, DENSE>(a, b, c, d, cursor, run, visit) }
}

macro_rules! kernels {
    ($($(#[$attribute:meta])* $name:ident: $ones:expr;)*) => {$(
        $(#[$attribute])*
        #[inline(never)]
        unsafe fn $name<Q: QueryData, const DENSE: bool>(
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
            let ones = $ones;
            let (mut block, mut left) = (first_block, len);
            while left != 0 {
                let lanes = if left < BLOCK { left } else { BLOCK };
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
    )*};
}

kernels! {
    // Built for AVX2, this one needs the guard against masked stores as well.
    portable: if cfg!(target_feature = "avx") { Some(core::hint::black_box(u64::MAX)) } else { None };
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    avx2: Some(core::hint::black_box(u64::MAX));
}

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
