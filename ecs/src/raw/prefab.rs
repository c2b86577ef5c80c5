//! A bundle that is put together and checked once, at run time, and spawned many times.
//!
//! Invariants of a [`Prefab`]:
//! 1. Its values are of distinct components of `S`, each with that component's index.
//! 2. Each value has one part, in `spare` or in `held`, with the function of its component. The
//!    part's source suits that function, and is owned by the prefab, which never changes.
//! 3. Two prefabs have one `layout` exactly if they have the same components, enabled alike.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr;
use std::sync::{Mutex, PoisonError};

use super::bundle::{BundleOf, BundleValues, Validation};
use super::dynamic::mover;
use super::insert::{FEW, Insertable, RowWriter, Unpacked, first_indices};
use super::keys::KeyClaims;
use super::mover::ErasedComponent;
use super::observer::observes;
use super::part_writer::{HeldPart, NewRow, PartWriter, WritePart, WriteSpare, commit_row};
use super::schema::Schema;
use super::storage::Storage;
use super::store::TableEdge;
use super::world::{World, components};
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Moment, Parts};

/// One component of a prefab.
pub struct PrefabValue {
    component: usize,
    enabled: bool,
    value: ErasedComponent,
    bytes: Box<[u8]>,
    writer: PartWriter,
    is_cloned: bool,
}

impl PrefabValue {
    /// Instances get a clone of `value` if `may_clone` and the component is `Clone`. Otherwise
    /// `decoder` makes their values from `bytes`.
    pub fn new<S: Schema>(
        (component, enabled): (usize, bool),
        value: ErasedComponent,
        may_clone: bool,
        (decoder, bytes): (PartWriter, &[u8]),
    ) -> Self {
        let cloner = mover::<S>(component).cloner.filter(|_| may_clone);
        let (writer, is_cloned) = (cloner.unwrap_or(decoder), cloner.is_some());
        let bytes = if is_cloned { Box::default() } else { bytes.into() };
        Self { component, enabled, value, bytes, writer, is_cloned }
    }
}

/// A component whose value goes straight to the spare row.
struct SparePart {
    write: WriteSpare,
    source: *const (),
    component: usize,
}

pub struct Prefab<S> {
    /// Not a `Box`, which would claim to be the only pointer to the values whenever it moves.
    values: Vec<PrefabValue>,
    spare: Box<[SparePart]>,
    held: Box<[HeldPart]>,
    /// The bit `index % 64` of each held part's component.
    held_bits: u64,
    has_indexed: bool,
    layout: u32,
    /// The error for a value whose `Deserialize` has stopped accepting its bytes.
    unreadable: Error,
    schema: PhantomData<fn(S) -> S>,
}

// SAFETY: the pointers are only read, and lead to components and bytes that the prefab owns (2),
// which are `Send` and `Sync`.
unsafe impl<S> Send for Prefab<S> {}
// SAFETY: as for `Send`.
unsafe impl<S> Sync for Prefab<S> {}

/// The number of a list of components with their states (3). A world finds a prefab's table by the
/// number, so loading the same templates again adds nothing to that world's edges.
fn layout_of(values: &[PrefabValue]) -> u32 {
    static LAYOUTS: Mutex<BTreeMap<Vec<(usize, bool)>, u32>> = Mutex::new(BTreeMap::new());
    let layout = values.iter().map(|it| (it.component, it.enabled)).collect();
    let mut layouts = LAYOUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = u32::try_from(layouts.len()).expect("there are fewer than 2^32 layouts");
    *layouts.entry(layout).or_insert(next)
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
    /// It panics unless the values are in ascending order, each with the index and the decoder of
    /// its own type.
    pub fn new(values: Vec<PrefabValue>, unreadable: Error) -> Self {
        assert!(values.is_sorted_by(|one, next| one.component < next.component));
        let (mut spare, mut held) = (Vec::new(), Vec::new());
        for part @ &PrefabValue { component, enabled, writer, .. } in &values {
            let is_its_own = components::<S>().nth(component).is_some_and(|info| {
                info.has_type_of(part.value.0.info()) && info.has_type_of(writer.info)
            });
            assert!(is_its_own, "it is the index of this component");
            let bytes = ptr::from_ref(&part.bytes).cast();
            let source = if part.is_cloned { part.value.0.address() } else { bytes };
            assert!(!source.is_null(), "the value hasn't been put");
            match writer.write {
                WritePart::Spare(write) => spare.push(SparePart { write, source, component }),
                WritePart::Held(write) => held.push(HeldPart { write, source, component, enabled }),
            }
        }
        Self {
            held_bits: held.iter().fold(0, |bits, part| bits | bit_of(part.component)),
            has_indexed: values.iter().any(|part| part.writer.info.role.is_indexed()),
            layout: layout_of(&values),
            spare: spare.into(),
            held: held.into(),
            values,
            unreadable,
            schema: PhantomData,
        }
    }

    /// The edge from table 0 for this prefab under a bundle, unless the bundle has too many
    /// `Option`s. A description is aligned, so no other kind of edge has this address.
    #[inline(always)]
    fn edge<B: BundleOf<S>>(&self, options: u64) -> Option<TableEdge> {
        let bundle = ptr::from_ref(B::CONTENTS).addr() + 2;
        let detail = options << 32 | u64::from(self.layout);
        const { B::CONTENTS.counts().1 <= 32 }.then_some(TableEdge { bundle, detail })
    }

    /// Checks the rules and the keys, and prepares the index entries. It gives the table, if an
    /// entity has been spawned with the same components before. That entity broke no rule.
    #[inline(always)]
    fn validate<'v, B: BundleOf<S>>(
        &'v self,
        bundle: &'v Unpacked<B, impl BundleValues<S>>,
        validation: &mut Validation<'_, 'v, S>,
    ) -> Result<Option<usize>, Error> {
        bundle.0.scan(validation);
        let options = validation.options;
        let table = self.edge::<B>(options).and_then(|edge| validation.storage.known_edge(0, edge));
        if table.is_none() {
            self.check_rules(Parts(B::CONTENTS, options), validation)?;
        }
        if self.has_indexed {
            let indexed = self.values.iter().filter(|part| part.writer.info.role.is_indexed());
            for part in indexed.filter(|part| !has::<S, B>(options, part.component)) {
                part.value.0.scan(validation.storage, part.component, &mut validation.keys);
            }
        }
        validation.check_keys().map(|()| table)
    }

    #[cold]
    fn check_rules(
        &self,
        bundle: Parts<'_>,
        validation: &Validation<'_, '_, S>,
    ) -> Result<(), Error> {
        let own = |wanted| self.values.iter().find(|part| part.component == wanted);
        let change = |wanted| bundle.find(wanted).or_else(|| Some(own(wanted)?.enabled));
        self.components_under(bundle)
            .into_iter()
            .try_for_each(|it| validation.check_rules(it, &change))
    }

    fn components_under(&self, bundle: Parts<'_>) -> Vec<usize> {
        let own = self.values.iter().map(|part| part.component);
        let mut all: Vec<_> = own.filter(|&component| bundle.find(component).is_none()).collect();
        bundle.for_each(&mut |component| all.push(component));
        all
    }

    #[cold]
    fn find_table(
        &self,
        storage: &mut Storage,
        bundle: Parts<'_>,
        edge: Option<TableEdge>,
    ) -> usize {
        let all = self.components_under(bundle);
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
        prefab: &'v Prefab<S>,
        bundle: &'v Unpacked<B, impl BundleValues<S>>,
        claims: &mut KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        prefab.validate(bundle, &mut self.validation((None, None), Some(claims))).map(drop)
    }

    /// Spawns a prefab. The bundle adds to its components, and replaces them. The entity takes the
    /// `reserved` handle if there is one, which otherwise stays for the caller to release.
    #[inline(always)]
    pub(crate) fn spawn_prefab<B: BundleOf<S>>(
        &mut self,
        reserved: &mut Option<Entity>,
        prefab: &Prefab<S>,
        bundle: Unpacked<B, impl BundleValues<S>>,
    ) -> Result<Entity, Error> {
        let mut validation = self.validation((None, None), None);
        let table = prefab.validate(&bundle, &mut validation)?;
        let (options, storage) = (validation.options, &mut self.core.storage);
        let table = table.unwrap_or_else(|| {
            prefab.find_table(storage, Parts(B::CONTENTS, options), prefab.edge::<B>(options))
        });
        // SAFETY: the table was found or made for this layout (3) and this bundle.
        let row = unsafe { storage.next_row(table) };
        for part in prefab.spare.iter().filter(|part| !has::<S, B>(options, part.component)) {
            // SAFETY: the component is one of `S` (1) that isn't sparse, so the table has its column,
            // with room for the row. The function and the source are the component's own (2).
            let is_written = unsafe {
                let column = storage.stores.get_unchecked(part.component).column_of(table);
                (part.write)(part.source, column, row)
            };
            if !is_written {
                return Err(prefab.unreadable.clone());
            }
        }
        let entity = if prefab.held.is_empty() {
            // SAFETY: nothing has changed the table since `next_row`. Its columns that aren't the
            // bundle's have been written, and the bundle's are written below.
            unsafe { commit_row(storage, reserved, table, row) }
        } else {
            let is_replaced = move |component| has::<S, B>(options, component);
            let may_replace = prefab.held_bits & const { bits_of(B::CONTENTS) } != 0;
            let is_replaced = may_replace.then_some(&is_replaced as &dyn Fn(usize) -> bool);
            let mut new = NewRow { storage, reserved, table, row, is_replaced };
            // SAFETY: the parts are distinct (1, 2). The table's other columns have been written, but
            // for the bundle's, which are written below.
            unsafe { new.finish(&prefab.held) }.ok_or_else(|| prefab.unreadable.clone())?
        };
        let at = Location { index: entity.index(), table, row };
        bundle.write(RowWriter { storage, from: None, at, schema: PhantomData });
        if const { observes(S::OBSERVERS, &[Moment::Add], None) } {
            self.after_spawn(entity);
        }
        Ok(entity)
    }

    /// The first entity whose value of an indexed component equals the prefab's.
    pub(crate) fn holder_of(&mut self, prefab: &Prefab<S>, component: usize) -> Option<Entity> {
        let part = prefab.values.iter().find(|part| part.component == component)?;
        assert!(part.writer.info.role.is_indexed(), "the component has an index");
        let holder = mover::<S>(component).holder;
        // SAFETY: the mover, the index and the value are all of one component (1).
        unsafe { holder(&mut self.core.storage, component, part.value.0.address()) }
    }
}
