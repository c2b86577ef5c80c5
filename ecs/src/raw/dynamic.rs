//! Bundles whose components are chosen at run time, for records, templates and merges.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::bundle::{BundleOf, BundleSink, BundleValues, KeyCheck, Validation};
use super::component::Component;
use super::insert::{Insertable, RowWriter};
use super::schema::{Has, Schema};
use super::storage::Storage;
use crate::entity::Location;
use crate::error::Error;

/// A component's value, with its type erased.
pub struct ErasedComponent(Box<dyn ErasedValue>);

impl ErasedComponent {
    pub fn new<C: Component>(value: C) -> Self {
        Self(Box::new(Some(value)))
    }
}

/// Both methods panic unless `component` is the index of the value's type.
trait ErasedValue {
    fn scan<'v>(&'v self, storage: &mut Storage, component: usize, keys: &mut KeyCheck<'_, 'v>);

    /// It keeps the value that it replaces, so that no `Drop` runs yet.
    ///
    /// # Safety
    ///
    /// As for [`StoreMut::put`](super::typed_store::StoreMut::put).
    unsafe fn put(
        &mut self,
        storage: &mut Storage,
        component: usize,
        to: (Option<usize>, Location),
        enabled: bool,
    );
}

impl<C: Component> ErasedValue for Option<C> {
    fn scan<'v>(&'v self, storage: &mut Storage, component: usize, keys: &mut KeyCheck<'_, 'v>) {
        let store = storage.store_of_mut::<C>(component);
        if const { C::ROLE.is_indexed() } {
            keys.check(store, self.as_ref().expect("it hasn't been put"));
        }
    }

    unsafe fn put(
        &mut self,
        storage: &mut Storage,
        component: usize,
        to: (Option<usize>, Location),
        enabled: bool,
    ) {
        let store = storage.store_of_mut::<C>(component);
        // SAFETY: this method has the contract of `StoreMut::put`.
        *self = self.take().and_then(|value| unsafe { store.put(to, value, enabled) });
    }
}

/// Each part is the index in `S` of a different component, whether it is enabled, and its value.
pub struct DynamicBundle<S>(Vec<(usize, bool, ErasedComponent)>, PhantomData<fn(S) -> S>);

impl<S: Schema> DynamicBundle<S> {
    pub fn with_capacity(parts: usize) -> Self {
        Self(Vec::with_capacity(parts), PhantomData)
    }

    /// Adds a value, in place of any of that component. Validation panics if `component` is the
    /// index of another type.
    pub fn set(&mut self, component: usize, enabled: bool, value: ErasedComponent) {
        self.0.retain(|part| part.0 != component);
        self.0.push((component, enabled, value));
    }

    /// Adds a bundle's components, in place of any that it has.
    pub fn overlay<B: BundleOf<S>>(&mut self, bundle: B) {
        bundle.unpack().write(self);
    }
}

impl<S: Schema> BundleSink<S> for DynamicBundle<S> {
    fn put<C: Component>(&mut self, value: C, enabled: bool) -> Option<C>
    where
        S: Has<C>,
    {
        self.set(S::INDEX, enabled, ErasedComponent::new(value));
        None
    }
}

// SAFETY: `set` keeps the components distinct, and `validate` checks each value's type, so writing
// doesn't unwind. The replaced values stay in the parts until all are written.
unsafe impl<S: Schema> Insertable<S> for DynamicBundle<S> {
    fn validate<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) -> Result<(), Error> {
        let change = |wanted| self.0.iter().find(|part| part.0 == wanted).map(|part| part.1);
        self.0.iter().try_for_each(|(component, _, value)| {
            validation.check_rules(*component, &change)?;
            value.0.scan(validation.storage, *component, &mut validation.keys);
            validation.check_keys()
        })
    }

    fn table(&self, storage: &mut Storage, from: usize, _: u64) -> usize {
        let held = storage.tables()[from].components.iter().copied();
        storage.table_with(held.chain(self.0.iter().map(|part| part.0)).collect())
    }

    fn write(mut self, row: RowWriter<'_, S>) {
        for (component, enabled, value) in &mut self.0 {
            // SAFETY: the entity is in the table for these values, which have the component once.
            unsafe { value.0.put(row.storage, *component, (row.from, row.at), *enabled) };
        }
    }
}
