//! Filling a storage anew, for a snapshot or a load, while user code that may panic or fail makes
//! its values. The numbers are the invariants in `storage.rs`.

use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::{ptr, slice};

use super::column::{ComponentInfo, RowCount, bulk_vec, map_ends};
use super::component::{Component, Linkage, Relation};
use super::erased::{ErasedLink, IdleStorage};
use super::layout::{ColumnLayout, by_block};
use super::scalars::Bases;
use super::storage::{ColumnRun, Storage};
use super::store::Store;
use crate::collections::{BLOCK, Channel, Graph, LinkLog};
use crate::entity::{Allocator, Entity, Slots};
use crate::progress::Removal;

/// A storage whose invariants are suspended. The values that it holds are listed here, whatever its
/// rows say. Unless the rebuild is finished, those values are dropped and the storage is left
/// empty.
struct Rebuild<'a> {
    storage: &'a mut Storage,
    /// A copy lists only the runs that need a drop. In a load, runs may overlap.
    written: Vec<ColumnRun>,
}

impl<'a> Rebuild<'a> {
    /// Drops every value and forgets every row, but keeps the memory.
    fn new(storage: &'a mut Storage) -> Self {
        let needs_drop = |run: &ColumnRun| storage.stores[run.component].info.drop_rows.is_some();
        let written = storage.column_runs().filter(needs_drop).collect();
        let mut rebuild = Self { storage, written };
        rebuild.empty();
        rebuild
    }

    fn empty(&mut self) {
        for table in &mut self.storage.tables.list {
            table.entities.clear();
            table.generations.clear();
        }
        self.storage.stores.iter_mut().for_each(|store| store.sparse.clear());
        self.storage.cascading.clear();
        while let Some(ColumnRun { component, table, first, rows }) = self.written.pop() {
            let store = &self.storage.stores[component];
            if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: these rows hold values, and have just been struck off the list.
                unsafe { drop_rows(store.column(table), first, rows) };
            }
        }
    }

    /// # Safety
    ///
    /// These rows have been given values, and haven't been noted before.
    unsafe fn note_written(&mut self, run: ColumnRun) {
        if self.storage.stores[run.component].info.drop_rows.is_some() {
            self.written.push(run);
        }
    }

    /// # Safety
    ///
    /// The storage's invariants hold again, with the values that were noted.
    unsafe fn finish(mut self) {
        self.written = Vec::new();
        core::mem::forget(self);
    }
}

impl Drop for Rebuild<'_> {
    fn drop(&mut self) {
        /// Resets the storage even if a value's `Drop` panics.
        struct Reset<'a, 'b>(&'a mut Rebuild<'b>);

        impl Drop for Reset<'_, '_> {
            fn drop(&mut self) {
                self.0.empty();
                let infos = &mut self.0.storage.stores.iter().map(|store| &store.info);
                *self.0.storage = Storage::new(infos);
            }
        }

        merge_runs(&mut self.written);
        Reset(self).0.empty();
    }
}

/// Sorts runs, and joins those that touch or overlap, so that each row is listed once.
fn merge_runs(runs: &mut Vec<ColumnRun>) {
    runs.retain(|run| run.rows != 0);
    runs.sort_unstable();
    runs.dedup_by(|next, run| {
        let joins = (next.component, next.table) == (run.component, run.table)
            && next.first <= run.first + run.rows;
        if joins {
            run.rows = run.rows.max(next.first + next.rows - run.first);
        }
        joins
    });
}

/// How to clone the values of one component.
#[doc(hidden)]
pub struct ComponentCloner {
    /// Panics unless it is given the description of this component.
    check: fn(&ComponentInfo),
    /// Clones the first rows of a column into another, or if that panics, none.
    rows: unsafe fn(*mut u8, *mut u8, usize),
    /// Copies the removals of the component with this index.
    removals: Option<fn(IdleStorage<'_>, &mut Storage, usize)>,
    links: Option<&'static LinkCloner>,
}

/// How to clone the values of one relation, which is given by its index.
struct LinkCloner {
    /// Copies the value of each link, and the cut links.
    all: fn(IdleStorage<'_>, &mut Storage, usize),
    /// Clones the value of the link with this id.
    one: fn(IdleStorage<'_>, usize, u32) -> ErasedLink,
}

impl ComponentCloner {
    pub(crate) const fn of<C: Component + Clone>() -> Self {
        Self {
            check: ComponentInfo::assert_is::<C>,
            rows: clone_rows::<C>,
            removals: if C::TRACKED { Some(clone_removals::<C>) } else { None },
            links: None,
        }
    }

    pub(crate) const fn of_links<R: Relation<Data: Clone>>() -> Self {
        let links = const {
            &LinkCloner {
                all: clone_links::<R>,
                one: |from, relation, id| {
                    ErasedLink::new::<R>(from.relation_of::<R>(relation).data_at(id).clone())
                },
            }
        };
        let check = ComponentInfo::assert_is::<Linkage<R>>;
        Self { check, rows: |_, _, _| {}, removals: None, links: Some(links) }
    }

    pub(super) fn clone_link(
        &self,
        from: IdleStorage<'_>,
        relation: usize,
        id: u32,
    ) -> Option<ErasedLink> {
        self.links.map(|links| (links.one)(from, relation, id))
    }
}

fn clone_links<R: Relation<Data: Clone>>(from: IdleStorage<'_>, to: &mut Storage, relation: usize) {
    let source = from.relation_of::<R>(relation);
    to.stores[relation].info.assert_is::<Linkage<R>>();
    to.stores[relation].link_values_mut().erased.drop_unwanted();
    // SAFETY: both stores were just checked to be those of `R`.
    let (theirs, own) = unsafe {
        (
            from.stores[relation].link_values().typed::<R::Data>(),
            to.stores[relation].link_values_mut().typed_mut::<R::Data>(),
        )
    };
    own.by_id.clear();
    let clone = |(cell, id): (&Option<_>, u32)| {
        cell.as_ref().map(|_| UnsafeCell::new(source.data_at(id).clone()))
    };
    own.by_id.extend(theirs.by_id.iter().zip(0..).map(clone));
    if R::LINKING.tracked {
        // SAFETY: the store was checked to be that of `R`.
        unsafe { to.cuts_mut::<R>(relation) }.clone_from(source.cuts());
    }
}

/// # Safety
///
/// Both are columns of `C`. In the first these rows hold values, and in the second they are spare.
unsafe fn clone_rows<C: Component + Clone>(from: *mut u8, to: *mut u8, rows: usize) {
    // SAFETY: the source's rows hold values, and the target has room for them. A split column is
    // `Copy` values in whole blocks, and any other column is an array of `C`.
    unsafe {
        if C::Layout::SPLIT {
            ptr::copy_nonoverlapping(from, to, rows.next_multiple_of(BLOCK) * C::Layout::ROW_BYTES);
        } else {
            slice::from_raw_parts_mut(to.cast::<MaybeUninit<C>>(), rows)
                .write_clone_of_slice(slice::from_raw_parts(from.cast(), rows));
        }
    }
}

fn clone_removals<C: Component + Clone>(from: IdleStorage<'_>, to: &mut Storage, component: usize) {
    to.store_of_mut::<C>(component).removals().clone_from(from.store_of(component).removals());
}

impl Storage {
    /// Whether the storage has exactly these components, in this order.
    pub(super) fn is_for<'a>(
        &self,
        mut components: impl Iterator<Item = &'a ComponentInfo>,
    ) -> bool {
        let is_next =
            |store: &Store| components.next().is_some_and(|it| it.has_type_of(&store.info));
        self.stores.iter().all(is_next) && components.next().is_none()
    }

    /// Becomes equal to `source`, in the memory that it has. If a `Clone` or a `Drop` panics,
    /// it is left empty.
    pub(super) fn copy_from(
        &mut self,
        source: IdleStorage<'_>,
        cloner: &dyn Fn(usize) -> &'static ComponentCloner,
    ) {
        assert!(self.is_for(source.stores.iter().map(|store| &store.info)));
        let mut rebuild = Rebuild::new(self);
        rebuild.storage.copy_tables(&source);
        for run in source.column_runs() {
            let ColumnRun { component, table, rows, .. } = run;
            let (cloner, store) = (cloner(component), &source.stores[component]);
            (cloner.check)(&store.info);
            let to = rebuild.storage.stores[component].column(table);
            // SAFETY: both columns are of the cloner's type. The source's rows hold values (2),
            // and `copy_tables` made room for them.
            unsafe {
                (cloner.rows)(store.column(table), to, rows);
                rebuild.note_written(run);
            }
        }
        for (component, theirs) in source.stores.iter().enumerate() {
            if theirs.link_values.is_some() {
                let links = cloner(component).links.expect("it is the cloner of a relation");
                (links.all)(source, rebuild.storage, component);
            }
            let own = &mut rebuild.storage.stores[component];
            let (Some(to), Some(from)) = (&mut own.tracker, &theirs.tracker) else { continue };
            to.dirty.clone_from(&from.dirty);
            to.journal.get_mut().copy_stamps(source.journal(component));
            if let Some(clone_removals) = cloner(component).removals {
                clone_removals(source, rebuild.storage, component);
            }
        }
        let storage = &mut *rebuild.storage;
        storage.slots.clone_from(&source.slots);
        storage.allocator.get_mut().clone_from(source.allocator());
        for (table, source) in storage.tables.list.iter_mut().zip(&source.tables.list) {
            table.entities.extend_from_slice(&source.entities);
            table.sparse_hints = source.sparse_hints;
        }
        for (store, source) in storage.stores.iter_mut().zip(&source.stores) {
            store.copy_members(source);
        }
        // SAFETY: every row and member is the source's, whose values have all been cloned.
        unsafe { rebuild.finish() };
    }

    /// Gives a storage with no rows exactly the tables of `source`, since their order is the order
    /// of iteration. It makes room in the tables and in the sparse sets.
    fn copy_tables(&mut self, source: &Self) {
        let both = self.tables.list.iter().zip(&source.tables.list);
        let shared = both.take_while(|(own, theirs)| own.components == theirs.components).count();
        self.tables.truncate(shared, &mut self.stores);
        for (id, table) in source.tables.list.iter().enumerate() {
            if id >= shared {
                self.table_with(table.components.to_vec());
            }
            self.reserve(id, 0, table.entities.len());
        }
        for &component in &source.sparse {
            self.stores[component].reserve_members(source.stores[component].sparse.members().len());
        }
    }
}

/// Fills a new storage: first its rows, and then their values, a column at a time.
pub struct StorageBuilder<'a>(Rebuild<'a>);

impl StorageBuilder<'_> {
    pub fn storage(&self) -> &Storage {
        self.0.storage
    }

    /// The table for an entity with these components.
    pub fn table_with(&mut self, components: Vec<usize>) -> usize {
        self.0.storage.table_with(components)
    }

    /// Gives entities rows with no values, and returns the first row. Each run is a first index and
    /// a count, and `generations` is by index. It panics if an entity has a row already.
    pub fn add_rows(&mut self, table: usize, runs: &[(u32, u32)], generations: &[u32]) -> usize {
        let storage = &mut *self.0.storage;
        let count = runs.iter().fold(0, |sum: usize, run| sum.strict_add(run.1 as usize));
        let first_row = storage.tables.list[table].entities.len();
        if storage.tables.list[table].capacity == 0 {
            storage.tables.list[table].entities = bulk_vec(count);
            storage.reserve(table, 0, count);
            for &component in &storage.tables.list[table].components {
                let column = &storage.stores[component].columns[table];
                map_ends(column.data, column.bytes);
            }
        }
        storage.reserve(table, first_row, count);
        let entities = &mut storage.tables.list[table].entities;
        for &(first, count) in runs {
            let indices = first..first.strict_add(count);
            let generations = &generations[first as usize..indices.end as usize];
            storage.slots.occupy_run(first, generations, table, entities.len());
            entities.extend(indices);
        }
        first_row
    }

    /// Gives live entities rows with no values in the column of a sparse component.
    pub fn add_members(&mut self, component: usize, members: &[u32]) {
        let Storage { stores, tables, slots, .. } = &mut *self.0.storage;
        let store = &mut stores[component];
        assert!(store.info.sparse, "the component is sparse");
        store.reserve_members(members.len());
        for &member in members {
            let at = slots.find_index(member).expect("the entity is alive");
            tables.list[at.table].sparse_hints |= store.sparse_hint;
            // SAFETY: the component was just checked to be sparse.
            unsafe { store.insert_sparse(member) };
        }
    }

    /// Writes what `next` gives to some rows of a column. It panics unless there are such rows, and
    /// `component` is the index of `C`.
    #[inline(always)]
    pub fn write_rows<C: Component, E>(
        &mut self,
        component: usize,
        table: usize,
        rows: Range<usize>,
        mut next: impl FnMut() -> Result<C, E>,
    ) -> Result<(), E> {
        self.storage().stores[component].info.assert_is::<C>();
        let (column, written) = self.open_run(component, table, &rows);
        let mut count = RowCount(0, written);
        for (block, lanes) in by_block(rows) {
            for lane in lanes {
                let value = next()?;
                // SAFETY: the column is of `C`, and `open_run` checked that it has this row.
                unsafe {
                    C::Layout::write(C::Layout::address(&Bases::of(column), block, lane), value)
                };
                count.0 += 1;
            }
        }
        Ok(())
    }

    /// Lists a run with no values yet, and returns its column and its count of values.
    fn open_run(
        &mut self,
        component: usize,
        table: usize,
        rows: &Range<usize>,
    ) -> (*mut u8, &mut usize) {
        let (storage, store) = (self.storage(), self.storage().store(component));
        let entities =
            if store.info.sparse { store.members() } else { storage.tables()[table].entities() };
        let column = store.column(table);
        assert!(!column.is_null() && entities.get(rows.clone()).is_some(), "there are such rows");
        let run = ColumnRun { component, table, first: rows.start, rows: 0 };
        (column, &mut self.0.written.push_mut(run).rows)
    }

    /// The queue of a tracked component's removed values.
    pub fn removals_of<C: Component>(&mut self, component: usize) -> &mut Channel<Removal<C>> {
        self.0.storage.store_of_mut(component).removals()
    }
}

/// A tracked component's latest stamp, and the index and the two stamps of each of its entities.
pub type SavedStamps<'a> = (u64, &'a [(u32, u64, u64)]);

/// A whole storage that no world has yet.
pub struct LoadedStorage(pub(super) Storage);

impl LoadedStorage {
    /// A storage with the rows and values that `fill` gives it, all enabled. It has no links, and
    /// its indices are empty. This panics if `fill` leaves a row without a value.
    pub fn build<'a, E>(
        components: &mut dyn Iterator<Item = &ComponentInfo>,
        allocator: Allocator,
        stamps: impl Fn(usize) -> SavedStamps<'a>,
        fill: impl FnOnce(&mut StorageBuilder<'_>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut storage, slots) = (Storage::new(components), allocator.fresh as usize);
        storage.slots = Slots::in_buffer(bulk_vec(slots));
        storage.allocator = allocator.into();
        {
            let mut builder = StorageBuilder(Rebuild::new(&mut storage));
            fill(&mut builder)?;
            builder.0.finish_load(slots, &stamps);
        }
        Ok(Self(storage))
    }

    pub fn storage(&self) -> &Storage {
        &self.0
    }

    /// Disables a toggled component, and says whether a live entity with this index has it.
    pub fn disable(&mut self, component: usize, index: u32) -> bool {
        let (at, store) = (self.0.slots.find_index(index), &mut self.0.stores[component]);
        let found = at.and_then(|at| store.find(store.info.sparse, at));
        found.map(|(table, row)| store.set_enabled(table, row, false)).is_some()
    }

    /// Adds an entity's value, if it has one, to the index of `C`. It returns the first other
    /// entity with an equal value.
    pub fn index_value_of<C: Component>(&mut self, component: usize, index: u32) -> Option<Entity> {
        self.0.store_of_mut::<C>(component).index_value(index)
    }

    /// Gives a relation its links. It panics unless both ends of each link are alive. With `data` or
    /// `track`, each link then needs [`set_link_value`](Self::set_link_value).
    pub fn set_links(&mut self, relation: usize, graph: Graph) {
        let Storage { stores, tables, slots, .. } = &mut self.0;
        for end in graph.ends() {
            let at = slots.find_index(end).expect("the entity is alive");
            tables.list[at.table].sparse_hints |= stores[relation].sparse_hint;
        }
        **stores[relation].links.as_mut().expect("it is a relation") = graph;
    }

    /// Gives a link its value, or else the default.
    pub fn set_link_value(&mut self, relation: usize, id: u32, value: Option<ErasedLink>) {
        ErasedLink::stage_or_default(value, &mut self.0, relation);
        self.0.stores[relation].link_values_mut().erased.swap_staged(id);
    }

    /// Gives a tracked relation the stamps of its links.
    pub fn set_link_log(&mut self, relation: usize, log: LinkLog) {
        *self.0.stores[relation].link_values_mut().log.as_mut().expect("it is tracked") = log;
    }

    /// Queues a cut link of a tracked relation, with its value or else the default.
    pub fn queue_cut_link(
        &mut self,
        relation: usize,
        (ends, stamp): ([Entity; 2], u64),
        value: Option<ErasedLink>,
    ) {
        ErasedLink::stage_or_default(value, &mut self.0, relation);
        let Store { link_values: Some(values), tracker: Some(tracker), .. } =
            &mut self.0.stores[relation]
        else {
            unreachable!("the relation is tracked")
        };
        // SAFETY: `Store::new` takes a relation's journal from its values.
        unsafe { values.erased.queue_staged(tracker.journal.get_mut(), ends, stamp) };
    }
}

impl Rebuild<'_> {
    fn finish_load<'a>(mut self, slots: usize, stamps: &dyn Fn(usize) -> SavedStamps<'a>) {
        merge_runs(&mut self.written);
        let storage = &mut *self.storage;
        let columns = (0..storage.stores.len()).flat_map(|component| {
            storage.columns_of(component).map(move |(table, entities)| ColumnRun {
                component,
                table,
                first: 0,
                rows: entities.len(),
            })
        });
        assert!(columns.eq(self.written.iter().copied()), "every row has been given its values");
        storage.slots.make_vacant(slots);
        for component in 0..storage.stores.len() {
            storage.stores[component].enabled.iter_mut().for_each(|bits| bits.fill(u64::MAX));
            let Some(mut tracker) = storage.stores[component].tracker.take() else { continue };
            let entities: Vec<_> =
                storage.columns_of(component).flat_map(|it| it.1).copied().collect();
            let (now, saved) = stamps(component);
            tracker.journal.get_mut().restore(&mut tracker.dirty, &entities, now, saved);
            storage.stores[component].tracker = Some(tracker);
        }
        // SAFETY: the builder gave each row a slot (1) and each member a hint (3). Every row was
        // just seen to have its values (2), and has been given its stamps (7).
        unsafe { self.finish() };
    }
}
