//! The fast ways to spawn *plain* bundles, whose components all go into ordinary columns.

use alloc::vec::Vec;
use core::ops::Range;

use super::bundle::{BundleOf, BundleSink, BundleValues};
use super::component::Component;
use super::layout::Layout;
use super::schema::Schema;
use super::storage::Storage;
use super::world::World;
use crate::entity::{Entity, Spawned};
use crate::meta::{BundleInfo, BundleUse, check_bundle, each, emit_error};

/// The most memory that a batch reserves on its iterator's word.
const TRUSTED_BYTES: usize = 1 << 30;

impl<S: Schema> World<S> {
    /// Spawns an entity for each bundle, with the handles that [`spawn`](Self::spawn) would
    /// give, but faster. If the iterator panics, the bundles that it gave are spawned.
    pub fn spawn_batch<I>(&mut self, bundles: I) -> Spawned
    where
        I: IntoIterator<Item: BundleOf<S>>,
    {
        const { emit_error(&check_bundle(I::Item::CONTENTS, S::RULES, BundleUse::Spawn)) };
        let mut bundles = bundles.into_iter();
        if const { !I::Item::CONTENTS.is_plain() } {
            // Not `collect`, which would believe any length that the iterator claims.
            let most = TRUSTED_BYTES / size_of::<Entity>();
            let mut handles = Vec::with_capacity(bundles.size_hint().0.min(most));
            // SAFETY: just checked.
            bundles.for_each(|bundle| handles.push(unsafe { self.spawn_checked(bundle) }));
            return Spawned::from_handles(handles);
        }
        let Some(mut next) = bundles.next() else { return Spawned::from_handles(Vec::new()) };
        let table = self.core.destination(0, I::Item::CONTENTS, 0);
        let mut batch = Batch { storage: &mut self.core.storage, table, written: 0 };
        let first = batch.storage.tables()[table].entities.len();
        let most = TRUSTED_BYTES / (size_of::<I::Item>() + size_of::<u32>());
        let mut columns = Vec::new();
        loop {
            let row = first + batch.written;
            let end = batch.storage.reserve(table, row, bundles.size_hint().0.min(most) + 1);
            columns.clear();
            I::Item::CONTENTS.for_each(&mut 0, &mut |component, _| {
                columns.push(batch.storage.stores[component].column(table));
            });
            // SAFETY: these are the bundle's columns, which have just been given those rows.
            unsafe { next.unpack().write(&mut Append::new(&columns, row)) };
            batch.written += 1;
            // SAFETY: as above.
            bundles = unsafe { fill::<S, _>(&columns, row + 1..end, bundles, &mut batch.written) };
            let is_full = first + batch.written == end;
            match is_full.then(|| bundles.next()).flatten() {
                Some(bundle) => next = bundle,
                None => break,
            }
        }
        // First, since a result is leaked if a local's `Drop` panics on the way out.
        drop(bundles);
        batch.finish()
    }
}

/// The most components that [`append`] takes.
pub const FEW: usize = 8;

/// Spawns one bundle. It finds all the columns before it writes to any, because a load that
/// follows a store to an address not yet known has to wait for it.
///
/// # Safety
///
/// As for [`Storage::push`]. The values were unpacked from a `B`, which is plain, has at most
/// [`FEW`] components, and belongs in this table.
#[inline(always)]
pub unsafe fn append<S, B: BundleOf<S>>(
    storage: &mut Storage,
    entity: Entity,
    table: usize,
    values: impl BundleValues<S>,
) {
    let (indices, count) = const {
        let (mut indices, mut count) = ([0; FEW], 0);
        first_indices(B::CONTENTS, &mut indices, &mut count);
        (indices, count)
    };
    let mut columns = [core::ptr::null_mut(); FEW];
    // SAFETY: the caller's promise. Nothing grows between finding the columns and writing them.
    unsafe {
        let row = storage.next_row(table);
        for at in 0..count {
            columns[at] = storage.stores.get_unchecked(indices[at]).column_of(table);
        }
        storage.fill_row(entity, table, row);
        values.write(&mut Append::new(&columns, row));
    }
}

const fn first_indices(contents: &BundleInfo, indices: &mut [usize; FEW], count: &mut usize) {
    match contents {
        BundleInfo::One { member, .. } if *count < FEW => {
            indices[*count] = member.index();
            *count += 1;
        }
        BundleInfo::Group(parts) => {
            each!(part in parts => first_indices(part, indices, count));
        }
        _ => {}
    }
}

/// Writes a plain bundle to an unused row.
struct Append<'a> {
    columns: core::slice::Iter<'a, *mut u8>,
    row: usize,
}

impl<'a> Append<'a> {
    /// # Safety
    ///
    /// It is for a plain bundle whose columns these are, in order, and the row is spare.
    #[inline(always)]
    unsafe fn new(columns: &'a [*mut u8], row: usize) -> Self {
        Self { columns: columns.iter(), row }
    }
}

impl BundleSink for Append<'_> {
    #[inline(always)]
    unsafe fn put<C: Component>(&mut self, _: usize, value: C, _: bool) -> Option<C> {
        // SAFETY: the next column is that of `C`, and has room for the row.
        unsafe {
            let column = *self.columns.next().unwrap_unchecked();
            C::Layout::write(C::Layout::row(column, self.row), value);
        }
        None
    }
}

/// Writes bundles until they or the rows run out, and counts them. It is not inlined, so that
/// the optimiser knows that its arguments are apart from the columns.
///
/// # Safety
///
/// As for [`Append::new`], for each of the rows.
#[inline(never)]
unsafe fn fill<S, I: Iterator<Item: BundleOf<S>>>(
    columns: &[*mut u8],
    rows: Range<usize>,
    bundles: I,
    written: &mut usize,
) -> I {
    /// Keeps the count in a register, yet delivers it if the iterator panics.
    struct Count<'a>(usize, &'a mut usize);

    impl Drop for Count<'_> {
        fn drop(&mut self) {
            *self.1 += self.0;
        }
    }

    // Unlike an argument, a local can stay in registers.
    let (mut bundles, mut count) = (bundles, Count(0, written));
    while count.0 < rows.len() {
        let Some(bundle) = bundles.next() else { break };
        // SAFETY: the caller's promise.
        bundle.unpack().write(&mut unsafe { Append::new(columns, rows.start + count.0) });
        count.0 += 1;
    }
    bundles
}

/// Rows that were written past the end of a table. They become entities even if the
/// iterator that gives them panics.
struct Batch<'w> {
    storage: &'w mut Storage,
    table: usize,
    written: usize,
}

impl Batch<'_> {
    fn finish(&mut self) -> Spawned {
        // SAFETY: `written` counts whole rows, and is reset so that none is adopted twice.
        unsafe { self.storage.adopt(self.table, core::mem::take(&mut self.written)) }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        if self.written != 0 {
            self.finish();
        }
    }
}
