//! The inner loop: a function applied to the rows of one block.
//!
//! LLVM vectorises it only if it knows that the arrays being written overlap nothing else.
//! It learns that from `&mut` arguments, so those arrays are passed as such. LLVM keeps the
//! fact when it chooses to inline the loop, but loses it under `inline(always)`.
//!
//! The loop starts afresh for each block. A vector loop and its scalar tail can round `min` and
//! `max` to different zeros, so which of the two loops a row meets must not depend on where a thread began.
//!
//! On x86-64 the loop is built twice: as it is, and for AVX2 with FMA. Neither build contracts or
//! reorders floating-point operations.

use core::mem::MaybeUninit;
use core::ptr;

use super::layout::HiddenZero;
use super::matcher::Block;
use super::storage::Storage;
use super::term::{ColumnPart, PartVisitor, QueryData, Row};
use super::world::Core;
use crate::collections::BLOCK;

/// How many written parts are passed as arguments. Any more are still correct, and LLVM
/// tests them for overlap at run time.
const EXCLUSIVE: usize = 8;

type Bytes = [MaybeUninit<u8>];

/// What a sweep does with each row.
pub trait Visit<Q: QueryData> {
    /// What visiting a row gives.
    type Outcome;
    /// Memory that the rows of a block write to, and that `end_block` reads.
    type Scratch;
    /// Whether the tables have [cached their generations](Storage::cache_generations) for the visitor.
    const HAS_GENERATIONS: bool = false;
    /// Whether the visitor is known to make a call, so that no vector loop will have masked stores.
    const IS_SCALAR: bool = false;
    /// Whether a kernel calls `start_block`, `visit_lane` for every row, and `end_block`. Otherwise
    /// it calls `visit` for each matching row.
    const STAGES: bool = false;

    /// Whether a sweep calls `enter_block`.
    const FOLLOWS_BLOCKS: bool = false;

    /// Says which block of which table the next rows are in. A list counts as table 0.
    fn enter_block(&mut self, _table: usize, _number: usize) {}

    /// `index` is that of the row's entity.
    fn visit(&mut self, arg: Q::Arg<'_>, index: u32) -> Self::Outcome;

    /// Takes an outcome once its row has been stored. After a call, LLVM would keep the stores of
    /// the fields that weren't written.
    fn finish_row(&mut self, outcome: Self::Outcome, index: &u32);

    fn start_block(&mut self, _: &mut MaybeUninit<Self::Scratch>) {}

    /// A row that doesn't match has no argument, and no outcome.
    ///
    /// # Safety
    ///
    /// The scratch has been through `start_block`, and `visit_lane` for each earlier row.
    unsafe fn visit_lane(
        &mut self,
        _: &mut MaybeUninit<Self::Scratch>,
        arg: Option<Q::Arg<'_>>,
        _lane: usize,
        index: u32,
    ) -> Option<Self::Outcome> {
        arg.map(|arg| self.visit(arg, index))
    }

    /// # Safety
    ///
    /// The scratch has been through `start_block`, and `visit_lane` for each of this many rows.
    unsafe fn end_block(&mut self, _: &mut MaybeUninit<Self::Scratch>, _rows: usize) {}
}

/// Calls a function for each row.
pub struct ForEach<F>(pub(super) F);

impl<Q: QueryData, F: FnMut(Q::Arg<'_>)> Visit<Q> for ForEach<F> {
    type Outcome = ();
    type Scratch = ();

    #[inline(always)]
    fn visit(&mut self, arg: Q::Arg<'_>, _: u32) {
        (self.0)(arg);
    }

    #[inline(always)]
    fn finish_row(&mut self, (): (), _: &u32) {}
}

/// Marks the tracked components of some rows as changed when it is dropped, also by a panic.
pub(super) struct MarkOnDrop<'a, Q: QueryData> {
    pub(super) cursor: *const Q::Cursor,
    pub(super) storage: &'a Storage,
    pub(super) entities: &'a [u32],
    pub(super) lanes: u64,
}

impl<Q: QueryData> Drop for MarkOnDrop<'_, Q> {
    #[inline(always)]
    fn drop(&mut self) {
        if const { Q::MARKS } {
            // SAFETY: a guard is declared after its cursor, so the cursor is alive, and no item borrows it now.
            Q::mark_written(unsafe { *self.cursor }, self.storage, self.entities, self.lanes);
        }
    }
}

/// Passes one row's terms to `visit`.
///
/// # Safety
///
/// As for the methods of [`QueryData`].
#[inline(always)]
pub(super) unsafe fn visit_row<Q: QueryData, R>(
    mut cursor: Q::Cursor,
    row: Row<'_>,
    visit: impl FnOnce(Q::Arg<'_>) -> R,
) -> R {
    let cursor = &raw mut cursor;
    let _marks = MarkOnDrop::<Q> { cursor, storage: row.storage, entities: &[row.index], lanes: 1 };
    // SAFETY: the cursor and the row meet the contract of `QueryData`, and the calls are in the order
    // that it asks for. The argument can't outlive `visit`, which takes any lifetime.
    unsafe {
        let mut loaded = Q::load(&*cursor, &row);
        let outcome = visit(Q::fetch(&mut *cursor, &row, 1, &mut loaded));
        Q::store(&*cursor, &row, &loaded);
        outcome
    }
}

/// The rows of a block that a kernel visits.
#[derive(Clone, Copy)]
pub struct BlockRows<'w> {
    pub(super) storage: &'w Storage,
    pub(super) block: Block<'w>,
    /// A bit for each row that matches.
    pub(super) matching: u64,
    /// The generations of the block's entities, or null.
    pub(super) generations: *const u32,
}

/// What a kernel knows of its block: flags for its constant parameter.
pub mod kind {
    /// A block of a table, of any length, in which every row matches.
    pub const PLAIN: u8 = 0;
    /// The block has all 64 rows, so the loop needs no tail.
    pub const FULL: u8 = 1;
    /// Only some rows match. The others are loaded and stored back unchanged.
    pub const MASKED: u8 = 2;
    /// The block is of the query's one sparse set.
    pub const DENSE: u8 = 4;
}

/// One build of the loop.
pub trait BlockKernel: Copy {
    /// # Safety
    ///
    /// The processor has this kernel's instructions.
    unsafe fn new() -> Self;

    /// # Safety
    ///
    /// As for [`new`](Self::new).
    #[inline(always)]
    unsafe fn for_world(_: &Core) -> Self {
        // SAFETY: the contract is the same.
        unsafe { Self::new() }
    }

    /// Passes the rows of a block to `visit`.
    ///
    /// # Safety
    ///
    /// As for the methods of [`QueryData`], for every row of the block, whether it matches or not.
    /// The block is of this kind.
    unsafe fn visit_block<Q: QueryData, V: Visit<Q>, const KIND: u8>(
        self,
        cursor: Q::Cursor,
        lanes: BlockRows<'_>,
        visit: &mut V,
    );
}

/// The method [`BlockKernel::visit_block`], which calls the loop `$rows` with a [`HiddenZero`].
macro_rules! visit_block {
    (|$kernel:ident| $rows:expr, $zero:expr) => {
        #[inline(always)]
        unsafe fn visit_block<Q: QueryData, V: Visit<Q>, const KIND: u8>(
            self,
            mut cursor: Q::Cursor,
            lanes: BlockRows<'_>,
            visit: &mut V,
        ) {
            let none = ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0);
            let mut written =
                CollectParts { block: lanes.block, parts: [none; EXCLUSIVE], count: 0 };
            Q::visit_written(&mut cursor, &mut written);
            let [a, b, c, d, e, f, g, h] = written.parts;
            let scratch = &mut MaybeUninit::uninit();
            if const { V::FOLLOWS_BLOCKS } {
                visit.enter_block(lanes.block.table, lanes.block.number);
            }
            if const { V::STAGES } {
                visit.start_block(scratch);
            }
            // SAFETY: each part is empty, or is within this block of a column that `Q` writes, all
            // of whose rows the caller may borrow. A split column has room for whole blocks (invariant
            // 1 in `layout.rs`). The checks refuse a column that is written twice.
            // A kernel exists only on a processor that has its instructions. `end_block` comes
            // after `rows` has called `visit_lane` for every row.
            unsafe {
                let $kernel = self;
                ($rows)(
                    $zero, &mut *a, &mut *b, &mut *c, &mut *d, &mut *e, &mut *f, &mut *g, &mut *h,
                    scratch, &cursor, lanes, visit,
                );
                if const { V::STAGES } {
                    visit.end_block(scratch, lanes.block.entities.len());
                }
            }
        }
    };
}

macro_rules! kernels {
    ($($name:ident $(#[$features:meta])? has_masked_stores: $masked:expr;)*) => {$(
        /// A build of the loop.
        #[derive(Clone, Copy)]
        pub struct $name(HiddenZero);

        impl BlockKernel for $name {
            #[inline(always)]
            unsafe fn new() -> Self {
                Self(if $masked { HiddenZero::new() } else { HiddenZero::UNUSED })
            }

            visit_block!(|kernel| $name::rows::<Q, V, KIND>, kernel.0);
        }

        impl $name {
            $(#[$features])?
            #[inline]
            #[allow(clippy::too_many_arguments, clippy::many_single_char_names)]
            unsafe fn rows<Q: QueryData, V: Visit<Q>, const KIND: u8>(
                zero: HiddenZero,
                a: &mut Bytes,
                b: &mut Bytes,
                c: &mut Bytes,
                d: &mut Bytes,
                e: &mut Bytes,
                f: &mut Bytes,
                g: &mut Bytes,
                h: &mut Bytes,
                scratch: &mut MaybeUninit<V::Scratch>,
                cursor: &Q::Cursor,
                lanes: BlockRows<'_>,
                visit: &mut V,
            ) {
                let BlockRows { storage, block: Block { number: block, entities, .. }, matching, generations } = lanes;
                // A local copy: stored in an argument's memory, the parts would count as escaped.
                let mut cursor = *cursor;
                let parts = [a as *mut Bytes, b, c, d, e, f, g, h];
                Q::visit_written(&mut cursor, &mut ReplaceParts { block, parts, count: 0 });
                let cursor = &raw mut cursor;
                let _marks = MarkOnDrop::<Q> { cursor, storage, entities, lanes: matching };
                let zero = if const { $masked && !V::IS_SCALAR } { zero } else { HiddenZero::UNUSED };
                let (low, high) = (matching as u32, (matching >> 32) as u32);
                let (mut lane, len) = (0, if const { KIND & kind::FULL == 0 } && entities.len() < BLOCK { entities.len() } else { BLOCK });
                while lane < len {
                    // SAFETY: the lane is within the block.
                    let (index, dense) = (unsafe { *entities.as_ptr().add(lane) }, const { KIND & kind::DENSE != 0 });
                    let row = Row { storage, block, lane, index, dense, generations, zero, marked: false };
                    // In halves, so that the test has the width of the commonest scalars.
                    let matches = const { KIND & kind::MASKED == 0 }
                        || (if (lane as u32) < 32 { low } else { high }) >> (lane as u32 % 32) & 1 != 0;
                    // SAFETY: `visit_block` may load and store every row of the block. Only a row that
                    // matches is fetched, once, and its argument ends before the row is stored.
                    unsafe {
                        let mut loaded = Q::load(&*cursor, &row);
                        let (terms, bit) = (&mut *cursor, 1 << lane);
                        let outcome = if const { V::STAGES } {
                            let arg = if matches { Some(Q::fetch(terms, &row, bit, &mut loaded)) } else { None };
                            visit.visit_lane(scratch, arg, lane, index)
                        } else if matches {
                            Some(visit.visit(Q::fetch(terms, &row, bit, &mut loaded), index))
                        } else {
                            None
                        };
                        Q::store(&*cursor, &row, &loaded);
                        if let Some(outcome) = outcome {
                            visit.finish_row(outcome, &*entities.as_ptr().add(lane));
                        }
                    }
                    lane += 1;
                }
            }
        }
    )*};
}

kernels!(Portable has_masked_stores: cfg!(target_feature = "avx"););
#[cfg(target_arch = "x86_64")]
kernels!(Avx2 #[target_feature(enable = "avx2,fma")] has_masked_stores: true;);

/// The kernel that is chosen at run time, where the processor has its instructions.
#[cfg(target_arch = "x86_64")]
pub type Tuned = Avx2;
/// Only x86-64 has a second kernel.
#[cfg(not(target_arch = "x86_64"))]
pub type Tuned = Portable;

/// The kernel that a world's settings choose, which is called through a pointer for each block.
/// A debug build uses it so that the loops around the kernel are compiled only once.
#[derive(Clone, Copy)]
pub struct Chosen {
    is_tuned: bool,
    zero: HiddenZero,
}

impl BlockKernel for Chosen {
    #[inline]
    unsafe fn new() -> Self {
        Self { is_tuned: false, zero: HiddenZero::new() }
    }

    /// The settings choose the tuned kernel only on a processor that has its instructions.
    #[inline]
    unsafe fn for_world(core: &Core) -> Self {
        Self { is_tuned: core.tuned(), zero: HiddenZero::new() }
    }

    visit_block!(
        |kernel| if kernel.is_tuned {
            Tuned::rows::<Q, V, KIND>
        } else {
            Portable::rows::<Q, V, KIND>
        },
        kernel.zero
    );
}

/// Whether AVX2 may speed up a loop over `Q`. Whole values that are SIMD vectors already are not
/// vectorised across rows, and a wide copy of what a narrow function has just written stalls.
pub const fn gains_from_tuning<Q: QueryData>() -> bool {
    cfg!(target_arch = "x86_64") && (Q::SPLIT || !Q::VECTORS)
}

/// Defines a function twice, as `$name::portable` and `$name::tuned`, each with its own kernel.
/// `tuned` may be called only if the world's settings say so. Choosing for a whole function
/// lets the loops over tables and rows be compiled as one.
macro_rules! for_each_kernel {
    (unsafe fn $name:ident[$($generics:tt)*]($($arguments:tt)*) $(-> $output:ty)?, |$kernel:pat_param| $body:expr) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[inline(never)]
            pub(super) unsafe fn portable<$($generics)*>($($arguments)*) $(-> $output)? {
                // SAFETY: the portable kernel runs on every processor of the target.
                let $kernel = unsafe { <$crate::raw::Portable as $crate::raw::kernel::BlockKernel>::new() };
                $body
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma")]
            #[inline(never)]
            pub(super) unsafe fn tuned<$($generics)*>($($arguments)*) $(-> $output)? {
                // SAFETY: the settings choose this function only on a processor with AVX2 and FMA.
                let $kernel = unsafe { <$crate::raw::Tuned as $crate::raw::kernel::BlockKernel>::new() };
                $body
            }

            #[cfg(not(target_arch = "x86_64"))]
            pub(super) use portable as tuned;
        }
    };
}

pub(crate) use for_each_kernel;

/// Collects the written parts of one block.
struct CollectParts<'w> {
    block: Block<'w>,
    parts: [*mut Bytes; EXCLUSIVE],
    count: usize,
}

impl PartVisitor for CollectParts<'_> {
    #[inline(always)]
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart) {
        // An optional term's column is null in a table that lacks it.
        if self.count < EXCLUSIVE && !(part.optional && base.is_null()) {
            let rows = if part.split { BLOCK } else { self.block.entities.len() };
            let start = base.wrapping_add(part.start(self.block.number));
            self.parts[self.count] = ptr::slice_from_raw_parts_mut(start.cast(), rows * part.bytes);
        }
        self.count += 1;
    }
}

/// Derives the pointer to each written part anew from the kernel's argument for it.
struct ReplaceParts {
    block: usize,
    parts: [*mut Bytes; EXCLUSIVE],
    count: usize,
}

impl PartVisitor for ReplaceParts {
    #[inline(always)]
    fn visit(&mut self, base: &mut *mut u8, part: ColumnPart) {
        if self.count < EXCLUSIVE {
            *base = (self.parts[self.count] as *mut u8).wrapping_sub(part.start(self.block));
        }
        self.count += 1;
    }
}
