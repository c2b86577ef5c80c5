//! The one way in which values get into a world's entities: an [`Insertion`].
//!
//! An insertion has two phases. Validation runs the user's code (`Drop`, `Hash`, `Eq`), and may
//! fail or panic. The commit then gives the entity its row and writes the values, and runs none of
//! that code. A load fills whole columns, and so has a transaction of its own in `rebuild.rs`. The
//! numbers are the invariants in `storage.rs`.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;
use core::ops::Range;

use super::bundle::{BundleOf, BundleSink, BundleValues, Validation};
use super::column::RowCount;
use super::component::Component;
use super::keys::KeyClaims;
use super::layout::ColumnLayout;
use super::observer::observes;
use super::schema::{Has, Schema};
use super::storage::Storage;
use super::store::TableEdge;
use super::typed_store::StoreMut;
use super::world::World;
use super::written::Written;
use crate::entity::{Entity, Location, Spawned};
use crate::error::Error;
use crate::meta::{BundleInfo, BundleUse, Moment, Parts, check_bundle, each};

/// The most memory that a batch reserves on its iterator's word.
const TRUSTED_BYTES: usize = 1 << 30;
/// The most components whose columns are all looked up before a spawn writes any.
pub(super) const FEW: usize = 8;

/// The values for one entity of a `World<S>`.
///
/// # Safety
///
/// If `validate` succeeds, `table` adds exactly the columns that `write` writes, and `write`
/// writes no component twice. Until every value is in its row, `write` runs no user code and doesn't
/// unwind. If `ALL_SPARSE` is true, `write` writes no column of a table.
pub unsafe trait Insertable<S>: Sized {
    type Written: Written<S>;

    /// Whether every component is known to be sparse, so that the entity stays in its table.
    const ALL_SPARSE: bool = false;
    /// The components that the values can be of, or `None` for any.
    const CONTENTS: Option<&'static BundleInfo> = None;

    /// Checks the rules and the keys, and prepares the index entries.
    fn validate<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) -> Result<(), Error>;

    /// The table that an entity of table `from` goes to. `options` is from the validation.
    fn table(&self, storage: &mut Storage, from: usize, options: u64) -> usize;

    fn write(self, row: RowWriter<'_, S>) -> Self::Written;

    /// Gives a new entity its row, and writes the values there.
    ///
    /// # Safety
    ///
    /// The storage is that of a `World<S>`, the values were validated, and the table is theirs.
    #[inline(always)]
    unsafe fn write_new(self, storage: &mut Storage, entity: Entity, table: usize) {
        // SAFETY: the table has exactly the columns that `write` writes next.
        self.write(unsafe { RowWriter::push(storage, entity, table) });
    }
}

/// A world, and a reserved handle that is released unless it is taken out again.
pub(crate) struct WithHandle<'w, S: Schema> {
    world: &'w mut World<S>,
    reserved: Option<Entity>,
}

impl<S: Schema> WithHandle<'_, S> {
    #[inline(always)]
    pub(crate) fn world(&mut self) -> &mut World<S> {
        self.world
    }

    #[inline(always)]
    pub(crate) fn take(&mut self) -> Option<Entity> {
        self.reserved.take()
    }
}

impl<S: Schema> Drop for WithHandle<'_, S> {
    #[inline]
    fn drop(&mut self) {
        if let Some(unused) = self.reserved {
            self.world.allocator_mut().release(unused);
        }
    }
}

/// A transaction that spawns entities or adds to one. If it ends early, by an error or a panic, it
/// releases its reserved handle, and makes entities of the rows that a batch has written.
struct Insertion<'w, S: Schema> {
    handle: WithHandle<'w, S>,
    /// A table, and how many whole rows have been written after its last.
    batch: (usize, usize),
}

impl<S: Schema> Drop for Insertion<'_, S> {
    #[inline]
    fn drop(&mut self) {
        if self.batch.1 != 0 {
            self.commit_batch();
        }
    }
}

impl<'w, S: Schema> Insertion<'w, S> {
    #[inline(always)]
    fn new(world: &'w mut World<S>, reserved: Option<Entity>) -> Self {
        Self { handle: world.with_handle(reserved), batch: (0, 0) }
    }

    #[inline(always)]
    fn spawn(self, values: impl Insertable<S>) -> Result<Entity, Error> {
        let mut validation = self.handle.world.validation((None, None), None);
        values.validate(&mut validation)?;
        let options = validation.options;
        // SAFETY: the values have just been validated, with these options.
        Ok(unsafe { self.commit_spawn(values, options) })
    }

    /// # Safety
    ///
    /// The values have just been validated or scanned, which gave `options`.
    #[inline(always)]
    unsafe fn commit_spawn<V: Insertable<S>>(self, values: V, options: u64) -> Entity {
        let mut this = mem::ManuallyDrop::new(self);
        let entity =
            this.handle.reserved.unwrap_or_else(|| this.handle.world.allocator_mut().reserve());
        let storage = &mut this.handle.world.core.storage;
        let table = values.table(storage, 0, options);
        // SAFETY: the storage is of a `World<S>`, and the table is that of these validated values.
        unsafe { values.write_new(storage, entity, table) };
        if const { observes(S::OBSERVERS, &[Moment::Add], V::CONTENTS) } {
            this.handle.world.after_spawn(entity);
        }
        entity
    }

    /// Adds values to an entity. That reserves nothing, so it needs no guard. If the entity is dead,
    /// `if_dead` makes the error.
    #[inline(always)]
    fn add<V: Insertable<S>>(
        world: &mut World<S>,
        entity: Entity,
        values: V,
        if_dead: impl FnOnce(&mut World<S>, V) -> Error,
    ) -> Result<(), Error> {
        let Some(from) = world.core.storage.slots.find(entity) else {
            return Err(if_dead(world, values));
        };
        let mut validation = world.validation((Some(from), Some(entity)), None);
        values.validate(&mut validation)?;
        let (options, mut at) = (validation.options, from);
        let storage = &mut world.core.storage;
        if !V::ALL_SPARSE {
            let table = values.table(storage, from.table, options);
            if table != from.table {
                // SAFETY: the new table lacks no column, and adds only those written next.
                at = unsafe { storage.relocate(from, table) };
            }
        }
        let written =
            values.write(RowWriter { storage, from: Some(from.table), at, schema: PhantomData });
        if const { observes(S::OBSERVERS, &[Moment::Add, Moment::Replace], V::CONTENTS) } {
            world.after_insert(entity, &written);
        }
        Ok(())
    }

    /// Spawns *plain* bundles, whose components all go into ordinary columns. They have nothing to
    /// validate, so their rows are written after the table's last, and committed together.
    fn extend<B: BundleOf<S>>(mut self, mut bundles: impl Iterator<Item = B>) -> Spawned {
        assert!(const { B::CONTENTS.is_plain() && is_well_formed(B::CONTENTS) });
        let Some(mut next) = bundles.next() else { return Spawned::from_handles(Vec::new()) };
        let storage = &mut self.handle.world.core.storage;
        let table = bundle_table(storage, 0, B::CONTENTS, 0);
        let (first, written) = (storage.tables()[table].entities.len(), &mut self.batch.1);
        self.batch.0 = table;
        let most = TRUSTED_BYTES / (size_of::<B>() + size_of::<u32>());
        let mut columns = Vec::new();
        loop {
            let row = first + *written;
            let end = storage.reserve(table, row, bundles.size_hint().0.min(most) + 1);
            columns.clear();
            B::CONTENTS.for_each(&mut 0, &mut |component, _| {
                columns.push(storage.stores[component].column(table));
            });
            // SAFETY: these are the bundle's columns, which have just been given the row.
            next.unpack().write(&mut unsafe { PlainRow::new(&columns, row) });
            *written += 1;
            // SAFETY: the same columns have room for the rows before `end`, which are spare.
            bundles = unsafe { fill::<S, _>(&columns, row + 1..end, bundles, written) };
            match (first + *written == end).then(|| bundles.next()).flatten() {
                Some(bundle) => next = bundle,
                None => break,
            }
        }
        // The iterator goes first, since a result is leaked if a local's `Drop` panics.
        drop(bundles);
        self.commit_batch()
    }

    fn commit_batch(&mut self) -> Spawned {
        let (table, rows) = mem::take(&mut self.batch);
        // SAFETY: `extend` counts only whole rows, and the count was reset so that none is used twice.
        unsafe { self.handle.world.core.storage.commit_rows(table, rows) }
    }
}

/// These methods panic if a bundle has a component twice. Their callers report that at compile
/// time.
impl<S: Schema> World<S> {
    #[inline(always)]
    pub(super) fn validation<'a, 'v>(
        &'a mut self,
        entity: (Option<Location>, Option<Entity>),
        claims: Option<&'a mut KeyClaims<'v, S>>,
    ) -> Validation<'a, 'v, S> {
        // SAFETY: the storage is this world's.
        unsafe { Validation::new(&mut self.core.storage, &self.core.rules, entity, claims) }
    }

    /// Guards a reserved handle, for a spawn that has work to do before its insertion.
    #[inline(always)]
    pub(crate) fn with_handle(&mut self, reserved: Option<Entity>) -> WithHandle<'_, S> {
        WithHandle { world: self, reserved }
    }

    /// Whether values could be spawned beside the values that made the claims. Errors call the new
    /// entity `entity`.
    pub(crate) fn check_spawn<'v>(
        &mut self,
        values: &'v impl Insertable<S>,
        entity: Option<Entity>,
        claims: &mut KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        values.validate(&mut self.validation((None, entity), Some(claims)))
    }

    /// Whether values could be inserted into a live entity.
    pub(crate) fn check_insert(
        &mut self,
        entity: Entity,
        values: &impl Insertable<S>,
    ) -> Result<(), Error> {
        let at = self.core.storage.slots.find(entity);
        values.validate(&mut self.validation((at, Some(entity)), None))
    }

    #[inline(always)]
    pub(crate) fn spawn_values(&mut self, values: impl Insertable<S>) -> Result<Entity, Error> {
        Insertion::new(self, None).spawn(values)
    }

    /// As [`spawn_values`](Self::spawn_values), with a reserved handle if there is one.
    #[inline(always)]
    pub(crate) fn spawn_values_as(
        &mut self,
        reserved: Option<Entity>,
        values: impl Insertable<S>,
    ) -> Result<Entity, Error> {
        Insertion::new(self, reserved).spawn(values)
    }

    /// Spawns values with a handle from `World::reserve`, which stays reserved if they are refused.
    pub(crate) fn spawn_values_at(
        &mut self,
        entity: Entity,
        values: impl Insertable<S>,
    ) -> Result<(), Error> {
        if !self.state().reserved.contains(&entity) {
            return Err(Error::NotReserved { entity });
        }
        let mut validation = self.validation((None, Some(entity)), None);
        values.validate(&mut validation)?;
        let options = validation.options;
        self.state_mut().reserved.remove(&entity);
        // SAFETY: the values have just been validated, with these options, and the storage hasn't
        // changed since.
        unsafe { Insertion::new(self, Some(entity)).commit_spawn(values, options) };
        Ok(())
    }

    /// Spawns a bundle that is known to have no key and to break no rule.
    #[inline]
    pub(crate) fn spawn_bundle<B: BundleOf<S>>(&mut self, bundle: B) -> Entity {
        let values = unpack(bundle);
        let options = values.options(self);
        // SAFETY: the values have just been scanned. No invariant rests on the rules or the keys.
        unsafe { Insertion::new(self, None).commit_spawn(values, options) }
    }

    /// As [`spawn_bundle`](Self::spawn_bundle), for each bundle.
    #[inline(always)]
    pub(crate) fn spawn_bundles<B: BundleOf<S>>(
        &mut self,
        bundles: impl Iterator<Item = B>,
    ) -> Spawned {
        if const { B::CONTENTS.is_plain() && !observes(S::OBSERVERS, &[Moment::Add], Some(B::CONTENTS)) }
        {
            return Insertion::new(self, None).extend(bundles);
        }
        // Not `collect`, which would believe any length that the iterator claims.
        let most = TRUSTED_BYTES / size_of::<Entity>();
        let mut handles = Vec::with_capacity(bundles.size_hint().0.min(most));
        self.observed(|world| bundles.for_each(|bundle| handles.push(world.spawn_bundle(bundle))));
        Spawned::from_handles(handles)
    }

    /// Spawns a bundle with a reserved handle, which is released if the bundle is refused. It
    /// panics if the handle's slot is in use.
    #[inline]
    pub(crate) fn spawn_reserved<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        Insertion::new(self, Some(entity)).spawn(unpack(bundle)).map(drop)
    }

    #[inline]
    pub(crate) fn insert_bundle<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        let values = unpack(bundle);
        Insertion::add(self, entity, values, |world, values| {
            let mut first = None;
            B::CONTENTS
                .for_each(&mut values.options(world), &mut |it, _| first = first.or(Some(it)));
            let component = first.map(|first| world.storage().name_of(first));
            Error::NoSuchEntity { entity, component }
        })
    }

    pub(crate) fn insert_values(
        &mut self,
        entity: Entity,
        values: impl Insertable<S>,
    ) -> Result<(), Error> {
        Insertion::add(self, entity, values, |_, _| Error::NoSuchEntity { entity, component: None })
    }
}

/// Writes values to an entity of a `World<S>` that is in the table for them, and came from table
/// `from`. Only the [`Insertable`] that it was made for gets it.
pub struct RowWriter<'w, S> {
    pub(super) storage: &'w mut Storage,
    pub(super) from: Option<usize>,
    pub(super) at: Location,
    pub(super) schema: PhantomData<fn(S) -> S>,
}

impl<'w, S> RowWriter<'w, S> {
    /// # Safety
    ///
    /// The storage is that of a `World<S>`, and the writer writes every column of the table.
    #[inline(always)]
    unsafe fn push(storage: &'w mut Storage, entity: Entity, table: usize) -> Self {
        // SAFETY: the writer fills the row before any user code runs (2).
        let at = unsafe { storage.push(entity, table) };
        Self { at, storage, from: None, schema: PhantomData }
    }
}

impl<S> BundleSink<S> for RowWriter<'_, S> {
    #[inline(always)]
    fn put<C: Component>(&mut self, value: C, enabled: bool) -> Option<C>
    where
        S: Has<C>,
    {
        // SAFETY: `Has` gives the index of `C`. The entity is in the table for the values being
        // written, which have `C` only once.
        unsafe { StoreMut::at(self.storage, S::INDEX).put((self.from, self.at), value, enabled) }
    }
}

/// The values of a `B`, which has no component twice.
pub struct Unpacked<B, V>(pub(super) V, PhantomData<fn(B) -> B>);

pub(super) const fn is_well_formed(contents: &BundleInfo) -> bool {
    check_bundle(contents, &[], BundleUse::Insert).is_none()
}

/// Takes a bundle apart, which runs a struct's own `Drop`.
#[inline(always)]
pub fn unpack<S, B: BundleOf<S>>(bundle: B) -> Unpacked<B, impl BundleValues<S> + use<S, B>> {
    assert!(const { is_well_formed(B::CONTENTS) }, "the bundle is well formed");
    Unpacked(bundle.unpack(), PhantomData)
}

impl<B, V> Unpacked<B, V> {
    /// Prepares the index entries, and says which `Option`s are `Some`. It checks no rule or key.
    #[inline(always)]
    pub(super) fn options<S: Schema>(&self, world: &mut World<S>) -> u64
    where
        V: BundleValues<S>,
    {
        let mut validation = world.validation((None, None), None);
        self.0.scan(&mut validation);
        validation.options
    }
}

// SAFETY: `unpack` took the values from a `B`, whose `CONTENTS` lists them once each. Writing them
// returns the values that they replace, so those are dropped last.
unsafe impl<S: Schema, B: BundleOf<S>, V: BundleValues<S>> Insertable<S> for Unpacked<B, V> {
    type Written = V::Written;

    const ALL_SPARSE: bool = B::CONTENTS.is_all_sparse();
    const CONTENTS: Option<&'static BundleInfo> = Some(B::CONTENTS);

    #[inline(always)]
    fn validate<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) -> Result<(), Error> {
        self.0.scan(validation);
        if const { B::CONTENTS.involves(S::RULES) } {
            validation.check_bundle_rules(B::CONTENTS, Parts::NONE)?;
        }
        validation.check_keys()
    }

    #[inline(always)]
    fn table(&self, storage: &mut Storage, from: usize, options: u64) -> usize {
        bundle_table(storage, from, B::CONTENTS, options)
    }

    #[inline(always)]
    fn write(self, mut row: RowWriter<'_, S>) -> V::Written {
        self.0.write(&mut row)
    }

    /// For a small plain bundle it finds all the columns before it writes to any, because a load
    /// that follows a store to an address not yet known has to wait for it.
    #[inline(always)]
    unsafe fn write_new(self, storage: &mut Storage, entity: Entity, table: usize) {
        if const { !B::CONTENTS.is_plain() || B::CONTENTS.counts().0 > FEW } {
            // SAFETY: the table has exactly the columns that `write` writes next.
            return drop(self.write(unsafe { RowWriter::<S>::push(storage, entity, table) }));
        }
        let (indices, count) = const {
            let (mut indices, mut count) = ([0; FEW], 0);
            first_indices(B::CONTENTS, &mut indices, &mut count);
            (indices, count)
        };
        let mut columns = [core::ptr::null_mut(); FEW];
        // SAFETY: the table has exactly the bundle's columns, and `next_row` makes room in them.
        // Nothing grows between finding the columns and writing them.
        unsafe {
            let row = storage.next_row(table);
            for at in 0..count {
                columns[at] = storage.stores.get_unchecked(indices[at]).column_of(table);
            }
            storage.fill_row(entity, table, row);
            self.0.write(&mut PlainRow::new(&columns, row));
        }
    }
}

/// The table that an entity of table `from` goes to when it is given a bundle.
#[inline(always)]
pub(super) fn bundle_table(
    storage: &mut Storage,
    from: usize,
    contents: &'static BundleInfo,
    options: u64,
) -> usize {
    /// One address means one description. One description may have several addresses, which
    /// costs a second edge and no more.
    #[inline(always)]
    fn edge(contents: &'static BundleInfo, options: u64) -> TableEdge {
        TableEdge { bundle: core::ptr::from_ref(contents).addr(), detail: options }
    }

    #[cold]
    fn search(
        storage: &mut Storage,
        from: usize,
        contents: &'static BundleInfo,
        options: u64,
    ) -> usize {
        storage.edge_target(from, edge(contents, options), &|set| {
            contents.for_each(&mut { options }, &mut |component, _| set.push(component));
        })
    }

    let cached = storage.cached_edge_target(from, edge(contents, options));
    cached.unwrap_or_else(|| search(storage, from, contents, options))
}

pub(super) const fn first_indices(
    contents: &BundleInfo,
    indices: &mut [usize; FEW],
    count: &mut usize,
) {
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

/// Writes a plain bundle to a spare row.
pub(super) struct PlainRow<'a> {
    columns: core::slice::Iter<'a, *mut u8>,
    row: usize,
}

impl<'a> PlainRow<'a> {
    /// # Safety
    ///
    /// The sink is used for one plain bundle whose columns these are, in order, and the row is
    /// spare.
    #[inline(always)]
    pub(super) unsafe fn new(columns: &'a [*mut u8], row: usize) -> Self {
        Self { columns: columns.iter(), row }
    }
}

impl<S> BundleSink<S> for PlainRow<'_> {
    #[inline(always)]
    fn put<C: Component>(&mut self, value: C, _: bool) -> Option<C> {
        // SAFETY: by the contract of `new`, the next column is that of `C` and has room for the row.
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
/// As for [`PlainRow::new`], for each of the rows.
#[inline(never)]
unsafe fn fill<S, I: Iterator<Item: BundleOf<S>>>(
    columns: &[*mut u8],
    rows: Range<usize>,
    bundles: I,
    written: &mut usize,
) -> I {
    // Unlike an argument, a local can stay in registers.
    let (mut bundles, mut count) = (bundles, RowCount(0, written));
    while count.0 < rows.len() {
        let Some(bundle) = bundles.next() else { break };
        // SAFETY: these are the bundle's columns, and the row is one of the spare `rows`.
        bundle.unpack().write(&mut unsafe { PlainRow::new(columns, rows.start + count.0) });
        count.0 += 1;
    }
    bundles
}
