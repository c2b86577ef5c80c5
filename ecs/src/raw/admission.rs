//! Looking a bundle over before anything changes: its `Option`s, its keys and the rules.

use hashbrown::HashTable;

use super::bundle::{BundleOf, BundleValues};
use super::component::Component;
use super::schema::Schema;
use super::storage::Storage;
use super::world::World;
use crate::entity::Location;
use crate::error::Error;
use crate::meta::Role;

/// The keys of other bundles that are to be spawned too: component, hash and value. They
/// are borrowed for as long as this is in use.
pub type Claims = HashTable<(usize, u64, *const ())>;

/// What is found out about a bundle.
pub struct BundleScan<'a> {
    /// Which of its `Option`s are `Some`.
    bits: u64,
    count: u32,
    storage: &'a mut Storage,
    /// The entity that it is for, if that exists.
    own: Option<u32>,
    claims: Option<&'a mut Claims>,
    /// The first of its keys that is taken, and by whom.
    clash: Option<(usize, Option<u32>)>,
}

impl BundleScan<'_> {
    #[inline(always)]
    pub(crate) fn note_option(&mut self, is_some: bool) {
        self.bits |= u64::from(is_some) << self.count;
        self.count += 1;
    }

    /// Prepares the entry of a value that is indexed.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`, and the value is within the bundle.
    #[inline(always)]
    pub(crate) unsafe fn note_value<C: Component>(&mut self, component: usize, value: &C) {
        if const { !C::ROLE.is_indexed() } {
            return;
        }
        // SAFETY: the caller's promise.
        let (hash, holder) = unsafe { self.storage.prepare_entry(component, value) };
        let (Role::Key, Some(compare)) = (C::ROLE, C::COMPARE) else { return };
        let mut is_taken = holder.is_some() && holder != self.own;
        if let Some(claims) = &mut self.claims {
            let is_equal = |&(of, _, other): &(usize, u64, *const ())| {
                // SAFETY: a claim on this component points at a `C` that is still borrowed.
                of == component && (compare.equal)(value, unsafe { &*other.cast() })
            };
            is_taken |= claims.find(hash, is_equal).is_some();
            let claim = (component, hash, core::ptr::from_ref(value).cast());
            claims.insert_unique(hash, claim, |claim| claim.1);
        }
        self.clash = self.clash.or(is_taken.then_some((component, holder)));
    }
}

impl<S: Schema> World<S> {
    /// A bundle's choices, with the entries of its indexed components prepared, unless one of
    /// its keys is taken.
    #[inline(always)]
    pub(crate) fn choices(
        &mut self,
        at: Option<Location>,
        values: &impl BundleValues<S>,
        claims: Option<&mut Claims>,
    ) -> (u64, Result<(), Error>) {
        let (storage, own) = (&mut self.core.storage, at.map(|at| at.index));
        let mut choices = BundleScan { bits: 0, count: 0, storage, own, claims, clash: None };
        values.choose(&mut choices);
        let BundleScan { bits, clash, storage, .. } = choices;
        let Some((component, holder)) = clash else { return (bits, Ok(())) };
        let [entity, holder] = [own, holder].map(|index| Some(storage.slots.handle(index?)));
        let component = storage.stores[component].info.display_name();
        (bits, Err(Error::DuplicateKey { entity, component, holder }))
    }

    /// As [`choices`](Self::choices), and checks the values of a `B` against the rules.
    #[inline(always)]
    pub(crate) fn admit<B: BundleOf<S>>(
        &mut self,
        at: Option<Location>,
        values: &impl BundleValues<S>,
        claims: Option<&mut Claims>,
    ) -> Result<u64, Error> {
        let (choices, keys) = self.choices(at, values, claims);
        if const { B::CONTENTS.involves(S::RULES) } {
            self.core.check_contents(at, B::CONTENTS, choices)?;
        }
        keys.map(|()| choices)
    }
}
