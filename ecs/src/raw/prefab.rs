//! A bundle that is put together and checked once, at run time, and spawned many times.
//!
//! Invariants of a [`Prefab`]:
//! 1. Its parts are of distinct components of `S`, none of which is a key.
//! 2. Each part has its component's index and function.
//! 3. Two prefabs have one `layout` exactly if they have the same components, enabled alike.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr;
use std::sync::{Mutex, PoisonError};

use super::bundle::{BundleOf, BundleValues, Validation};
use super::component_writer::{
    HeldPart, NewRow, PrefabPart, PrefabValue, Remap, SpareParts, commit_row,
};
use super::insert::{FEW, Insertable, RowWriter, Unpacked, first_indices};
use super::keys::KeyClaims;
use super::observer::observes;
use super::schema::Schema;
use super::storage::Storage;
use super::store::TableEdge;
use super::world::{World, components};
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Moment, Parts, Role, VTables};

pub struct Prefab<S> {
    /// The index of each component, and whether it is enabled.
    components: Box<[(usize, bool)]>,
    spare: SpareParts,
    held: Box<[HeldPart]>,
    /// The bit `index % 64` of each held part's component.
    held_bits: u64,
    layout: u32,
    /// The error for a value whose `Deserialize` has stopped accepting its bytes.
    unreadable: Error,
    schema: PhantomData<fn(S) -> S>,
}

/// The number of a list of components with their states (3). A world finds a prefab's table by the
/// number, so loading the same templates again adds nothing to that world's edges.
fn layout_of(components: &[(usize, bool)]) -> u32 {
    static LAYOUTS: Mutex<BTreeMap<Vec<(usize, bool)>, u32>> = Mutex::new(BTreeMap::new());
    let mut layouts = LAYOUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = u32::try_from(layouts.len()).expect("there are fewer than 2^32 layouts");
    *layouts.entry(components.into()).or_insert(next)
}

/// How many `Option`s of a bundle an edge has room for, beside the layout.
const EDGE_OPTIONS: usize = 32;

const fn has_edge(bundle: &BundleInfo) -> bool {
    bundle.counts().1 <= EDGE_OPTIONS
}

const fn bit_of(component: usize) -> u64 {
    1 << (component % 64)
}

/// Whether a bundle with these `Option`s has a component.
#[inline(always)]
fn has<S, B: BundleOf<S>>(options: u64, component: usize) -> bool {
    if const { B::CONTENTS.counts().0 > FEW || B::CONTENTS.counts().1 > 0 } {
        return Parts(B::CONTENTS, options).find(component).is_some();
    }
    let (indices, count) = const { listed(B::CONTENTS) };
    indices[..count].contains(&component)
}

const fn listed(contents: &BundleInfo) -> ([usize; FEW], usize) {
    let (mut indices, mut count) = ([0; FEW], 0);
    first_indices(contents, &mut indices, &mut count);
    (indices, count)
}

/// The [bits](bit_of) of at least the components that a bundle may have.
const fn bits_of(contents: &BundleInfo) -> u64 {
    let ((indices, mut count), mut bits) = (listed(contents), 0);
    if count != contents.counts().0 {
        return u64::MAX;
    }
    while count > 0 {
        count -= 1;
        bits |= bit_of(indices[count]);
    }
    bits
}

impl<S: Schema> Prefab<S> {
    /// It panics unless the values are in ascending order, and are of components that have serde impls
    /// and aren't keys. The caller has checked that together they break no rule.
    pub fn new(values: Vec<PrefabValue>, unreadable: Error) -> Self {
        assert!(values.is_sorted_by(|one, next| one.component < next.component));
        let states: Box<[_]> = values.iter().map(|it| (it.component, it.enabled)).collect();
        let (mut spare, mut held) = (Vec::new(), Vec::new());
        for value @ PrefabValue { component, .. } in values {
            let decoder = VTables::component(S::DECODERS, component).expect("it has serde impls");
            let info = components::<S>().nth(component).filter(|it| it.has_type_of(decoder.info));
            assert!(!matches!(info.expect("it is the component's decoder").role, Role::Key));
            match decoder.part_for(value) {
                PrefabPart::Spare(part) => spare.push(part),
                PrefabPart::Held(part) => held.push(part),
            }
        }
        Self {
            held_bits: held.iter().fold(0, |bits, part| bits | bit_of(part.component)),
            layout: layout_of(&states),
            components: states,
            spare: SpareParts::new(spare),
            held: held.into(),
            unreadable,
            schema: PhantomData,
        }
    }

    #[cold]
    #[inline(never)]
    fn unreadable(&self) -> Error {
        self.unreadable.clone()
    }

    /// The edge from table 0 for this prefab under a bundle. A description is aligned, so no other
    /// kind of edge has this address.
    #[inline(always)]
    fn edge(&self, bundle: &'static BundleInfo, options: u64) -> TableEdge {
        let detail = options << EDGE_OPTIONS | u64::from(self.layout);
        TableEdge { bundle: ptr::from_ref(bundle).addr() + 2, detail }
    }

    /// The bundle has been scanned.
    #[inline(always)]
    fn check_rules<B: BundleOf<S>>(&self, validation: &Validation<'_, '_, S>) -> Result<(), Error> {
        if const { !B::CONTENTS.involves(S::RULES) } {
            return Ok(());
        }
        let bundle = Parts(B::CONTENTS, validation.options);
        let own = |wanted| self.components.iter().find(|part| part.0 == wanted);
        let change = |wanted| bundle.find(wanted).or_else(|| Some(own(wanted)?.1));
        let check = |component| validation.check_rules(component, &change);
        self.components.iter().try_for_each(|part| check(part.0))?;
        bundle.first(|component| check(component).is_err()).map_or(Ok(()), check)
    }

    #[cold]
    fn find_table(
        &self,
        storage: &mut Storage,
        bundle: Parts<'_>,
        edge: Option<TableEdge>,
    ) -> usize {
        let mut all: Vec<_> = self.components.iter().map(|part| part.0).collect();
        bundle.for_each(&mut |component| all.push(component));
        match edge {
            Some(edge) => storage.edge_target(0, edge, &|set| set.extend(&all)),
            None => storage.table_with(all),
        }
    }
}

impl<S: Schema> World<S> {
    /// As [`check_spawn`](Self::check_spawn), for a prefab with a bundle on top.
    #[inline]
    pub(crate) fn check_prefab<'v, B: BundleOf<S>>(
        &mut self,
        prefab: &Prefab<S>,
        bundle: &'v Unpacked<B, impl BundleValues<S>>,
        claims: &mut KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        let mut validation = self.validation((None, None), Some(claims));
        bundle.0.scan(&mut validation);
        prefab.check_rules::<B>(&validation)?;
        validation.check_keys()
    }

    /// Validates a prefab with a bundle on top, and gives their table and the bundle's `Option`s.
    /// `contents` is the bundle's, at the address that the caller has for it.
    #[inline(never)]
    fn validated_table<B: BundleOf<S>>(
        &mut self,
        prefab: &Prefab<S>,
        bundle: &Unpacked<B, impl BundleValues<S>>,
        contents: &'static BundleInfo,
    ) -> Result<(usize, u64), Error> {
        let mut validation = self.validation((None, None), None);
        bundle.0.scan(&mut validation);
        let options = validation.options;
        let edge = const { has_edge(B::CONTENTS) }.then(|| prefab.edge(contents, options));
        let known = edge.and_then(|edge| validation.storage.known_edge(0, edge));
        // An edge is made only for components that have passed the rules.
        if known.is_none() {
            prefab.check_rules::<B>(&validation)?;
        }
        validation.check_keys()?;
        let find = || prefab.find_table(validation.storage, Parts(contents, options), edge);
        Ok((known.unwrap_or_else(find), options))
    }

    /// Spawns a prefab, with the `reserved` handle if there is one, which is released on failure.
    /// The bundle adds to the prefab's components, and replaces them.
    #[inline(always)]
    pub(crate) fn spawn_prefab<B: BundleOf<S>>(
        &mut self,
        reserved: Option<Entity>,
        (prefab, remap): (&Prefab<S>, Remap<'_>),
        bundle: Unpacked<B, impl BundleValues<S>>,
    ) -> Result<Entity, Error> {
        let mut handle = self.with_handle(reserved);
        let (world, contents, mut known) = (handle.world(), B::CONTENTS, None);
        if const { has_edge(B::CONTENTS) && B::CONTENTS.first_key().is_none() } {
            let options = bundle.options(world);
            let table = world.core.storage.known_edge(0, prefab.edge(contents, options));
            known = table.map(|table| (table, options));
        }
        let (table, options) = match known {
            Some(known) => known,
            None => {
                core::hint::cold_path();
                world.validated_table(prefab, &bundle, contents)?
            }
        };
        let storage = &mut world.core.storage;
        // SAFETY: the table was found or made for this layout (3) and this bundle.
        let row = unsafe { storage.next_row(table) };
        // SAFETY: the table exists.
        let columns = &unsafe { storage.tables.list.get_unchecked(table) }.columns;
        // SAFETY: the parts are of distinct components of `S` (1) that aren't sparse, so the table has
        // them. They need no drop, so the bundle may overwrite them.
        if !unsafe { prefab.spare.write_all(columns, row) } {
            return Err(prefab.unreadable());
        }
        let entity = if prefab.held.is_empty() {
            // SAFETY: nothing has changed the table since `next_row`. Its columns that aren't the
            // bundle's have been written, and the bundle's are written below.
            unsafe { commit_row(storage, reserved, table, row) }
        } else {
            core::hint::cold_path();
            let is_replaced = move |component| has::<S, B>(options, component);
            let may_replace = prefab.held_bits & const { bits_of(B::CONTENTS) } != 0;
            let is_replaced = may_replace.then_some(&is_replaced as &dyn Fn(usize) -> bool);
            let mut new = NewRow { storage, reserved, remap, table, row, is_replaced };
            // SAFETY: the parts are distinct (1, 2). The table's other columns have been written, but
            // for the bundle's, which are written below.
            unsafe { new.finish(&prefab.held) }.ok_or_else(|| prefab.unreadable())?
        };
        let at = Location { index: entity.index(), table, row };
        bundle.write(RowWriter { storage, from: None, at, schema: PhantomData });
        handle.take();
        if const { observes(S::OBSERVERS, &[Moment::Add], None) } {
            handle.world().after_spawn(entity);
        }
        Ok(entity)
    }
}
