//! Preparing the index entries of new values, and finding a key that is taken.

use core::marker::PhantomData;

use hashbrown::HashTable;

use super::component::Component;
use super::typed_store::StoreMut;
use crate::entity::Entity;
use crate::meta::Role;

/// The keys of bundles that are to be spawned together, which are borrowed for `'v`.
pub struct KeyClaims<'v, S>(pub(super) HashTable<KeyClaim<'v>>, PhantomData<fn(S) -> S>);

impl<S> Default for KeyClaims<'_, S> {
    fn default() -> Self {
        Self(HashTable::new(), PhantomData)
    }
}

/// `value` points at a value of the component with this index, which is borrowed for `'v`.
pub(super) struct KeyClaim<'v> {
    hash: u64,
    component: usize,
    value: *const (),
    owner: Option<Entity>,
    borrow: PhantomData<&'v ()>,
}

/// Prepares the index entries of one entity's new values, and finds a key that is taken.
pub struct KeyCheck<'a, 'v> {
    /// The index of the entity, if it exists.
    pub(super) own: Option<u32>,
    /// What errors call the entity.
    pub(super) entity: Option<Entity>,
    pub(super) claims: Option<&'a mut HashTable<KeyClaim<'v>>>,
    /// The first key that is taken, and the entity that has it.
    pub(super) clash: Option<(usize, Option<Entity>)>,
}

impl<'v> KeyCheck<'_, 'v> {
    /// Prepares the index entry of a value, and notes a clash if it is a key. `C` is indexed.
    #[inline(always)]
    pub(super) fn check<C: Component>(&mut self, mut store: StoreMut<'_, C>, value: &'v C) {
        let ((hash, first), component) = (store.prepare_entry(value), store.index());
        let (Role::Key, Some(compare)) = (C::ROLE, C::COMPARE) else { return };
        let mut taken_by = first.filter(|first| Some(first.index()) != self.own).map(Some);
        if let Some(claims) = &mut self.claims {
            let is_equal = |claim: &KeyClaim<'_>| {
                // SAFETY: all claims are for one schema, so one with this index points at a `C`,
                // which is still borrowed for `'v`.
                claim.component == component
                    && (compare.equal)(value, unsafe { &*claim.value.cast() })
            };
            taken_by = taken_by.or(claims.find(hash, is_equal).map(|claim| claim.owner));
            let (value, owner) = (core::ptr::from_ref(value).cast(), self.entity);
            let claim = KeyClaim { hash, component, value, owner, borrow: PhantomData };
            claims.insert_unique(hash, claim, |claim| claim.hash);
        }
        self.clash = self.clash.or(taken_by.map(|entity| (component, entity)));
    }
}
