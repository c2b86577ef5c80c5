//! Cloning all the values of an entity, and taking them out of its world. The numbers are the
//! invariants in `storage.rs`.

use alloc::vec::Vec;
use core::mem;

use super::dynamic::{DynamicBundle, mover};
use super::mover::ErasedComponent;
use super::schema::Schema;
use super::storage::Storage;
use super::typed_store::AbortOnUnwind;
use super::world::World;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::Role;

impl Storage {
    /// The components of an entity, each with whether it is enabled.
    fn components_at(&self, at: Location) -> impl Iterator<Item = (usize, bool)> {
        let candidates = self.tables()[at.table].components.iter().chain(&self.sparse);
        candidates
            .filter_map(move |&component| Some((component, self.stores[component].state(at)?)))
    }

    fn locate(&self, entity: Entity) -> Result<Location, Error> {
        self.slots.find(entity).ok_or(Error::NoSuchEntity { entity, component: None })
    }
}

impl<S: Schema> World<S> {
    /// Lends `look` the address of a value. It panics unless the entity at `at` has the component.
    fn peek<R>(&self, component: usize, at: Location, mut look: impl FnMut(*const ()) -> R) -> R {
        let (store, mut result) = (&self.core.storage.stores[component], None);
        let (table, row) = store.find(store.info.sparse, at).expect("the entity has the component");
        // SAFETY: `Schema` vouches that the mover is that of the store's component. The row holds a value
        // (2), and no system runs while the world is borrowed.
        unsafe {
            (mover::<S>(component).peek)(store.column(table), row, &mut |value| {
                result = Some(look(value))
            })
        };
        result.expect("the value was lent")
    }

    fn clone_value(
        &self,
        component: usize,
        entity: Entity,
        at: Location,
    ) -> Result<ErasedComponent, Error> {
        let not_clone = || Error::NotClone {
            entity: Some(entity),
            component: self.core.storage.name_of(component),
        };
        let clone = mover::<S>(component).clone.ok_or_else(not_clone)?;
        // SAFETY: the value is of the mover's component.
        Ok(self.peek(component, at, |value| unsafe { clone(value) }))
    }

    /// A clone of each component of an entity, enabled or not.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`] or [`Error::NotClone`].
    pub fn clone_components(&self, entity: Entity) -> Result<DynamicBundle<S>, Error> {
        let (at, mut bundle) = (self.core.storage.locate(entity)?, DynamicBundle::new());
        for (component, enabled) in self.core.storage.components_at(at) {
            bundle.set(component, enabled, self.clone_value(component, entity, at)?);
        }
        Ok(bundle)
    }

    /// Whether an entity's values can be taken, and then spawned in `target` if there is one.
    pub(crate) fn check_take(
        &self,
        entity: Entity,
        mut target: Option<&mut Self>,
    ) -> Result<(), Error> {
        let storage = &self.core.storage;
        let at = storage.locate(entity)?;
        for (component, _) in storage.components_at(at) {
            let (info, mover) = (&storage.stores[component].info, mover::<S>(component));
            if info.tracked && mover.clone.is_none() {
                return Err(Error::NotClone {
                    entity: Some(entity),
                    component: storage.name_of(component),
                });
            }
            let Some(target) = target.as_mut().filter(|_| matches!(info.role, Role::Key)) else {
                continue;
            };
            // SAFETY: both worlds are of `S`, so the index and the value are of the mover's component.
            let holder = self.peek(component, at, |value| unsafe {
                (mover.holder)(&mut target.core.storage, component, value)
            });
            if holder.is_some() {
                return Err(Error::DuplicateKey {
                    entity: Some(entity),
                    component: storage.name_of(component),
                    holder,
                });
            }
        }
        Ok(())
    }

    /// Takes every value from an entity, and runs no observer. `Changes` gets the value of a tracked
    /// component, and the bundle a clone.
    pub(crate) fn take_values(&mut self, entity: Entity) -> Result<DynamicBundle<S>, Error> {
        let at = self.core.storage.locate(entity)?;
        let mut parts = Vec::new();
        for (component, enabled) in self.core.storage.components_at(at) {
            let is_tracked = self.core.storage.stores[component].info.tracked;
            let clone = is_tracked.then(|| self.clone_value(component, entity, at)).transpose()?;
            parts.push((component, enabled, mover::<S>(component), clone, None));
        }
        let storage = &mut self.core.storage;
        storage.reserve(0, storage.tables()[0].entities.len(), 1);
        let abort = AbortOnUnwind;
        // SAFETY: each mover is that of its component, and the entity is at `at`. Every value is taken
        // once, and the entity then moves to the table with no columns.
        unsafe {
            for (component, _, mover, _, value) in &mut parts {
                *value = (mover.extract)(storage, *component, entity, at);
            }
            if at.table != 0 {
                storage.relocate(at, 0);
            }
        }
        mem::forget(abort);
        let mut bundle = DynamicBundle::with_capacity(parts.len());
        for (component, enabled, _, clone, value) in parts {
            bundle.set(
                component,
                enabled,
                value.or(clone).expect("only a tracked value stays behind"),
            );
            storage.trim_removals(component);
        }
        Ok(bundle)
    }
}
