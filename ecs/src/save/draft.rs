//! A record's values, decoded and ready to go into a world.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;

use hashbrown::HashTable;

use super::{Record, SaveError};
use crate::encoding::Guard;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::Role;
use crate::raw::{
    BundleOf, BundleSink, BundleValues, Component, ComponentInfo, Schema, Storage, World,
};

/// A component's value, with its type erased.
pub trait ErasedComponent: Any {
    fn assert_is_of(&self, component: &ComponentInfo);
    fn prepare_entry(&self, storage: &mut Storage, component: usize) -> (u64, Option<u32>);
    /// For an indexed component.
    fn equals(&self, other: &dyn ErasedComponent) -> bool;

    /// It keeps the value that it replaces, so that no `Drop` runs yet.
    ///
    /// # Safety
    ///
    /// As for [`Storage::put`].
    unsafe fn put(&mut self, storage: &mut Storage, component: usize, to: Move, enabled: bool);
}

/// The table that an entity was in, unless it is new, and where it is now.
type Move = (Option<usize>, Location);

impl<C: Component> ErasedComponent for Option<C> {
    fn assert_is_of(&self, component: &ComponentInfo) {
        component.assert_is::<C>();
    }

    fn prepare_entry(&self, storage: &mut Storage, component: usize) -> (u64, Option<u32>) {
        self.assert_is_of(&storage.stores[component].info);
        // SAFETY: just checked.
        unsafe { storage.prepare_entry(component, self.as_ref().expect("it hasn't been put")) }
    }

    fn equals(&self, other: &dyn ErasedComponent) -> bool {
        let other = <dyn Any>::downcast_ref::<Self>(other).and_then(Option::as_ref);
        matches!((self, other, C::COMPARE), (Some(one), Some(other), Some(by)) if (by.equal)(one, other))
    }

    unsafe fn put(&mut self, storage: &mut Storage, component: usize, to: Move, enabled: bool) {
        // SAFETY: the caller's promise.
        *self = self.take().and_then(|value| unsafe { storage.put(component, to, value, enabled) });
    }
}

/// Each part is the index in `S` of a different component, whether it is enabled, and its value.
pub struct DynamicBundle<S>(Vec<(usize, bool, Box<dyn ErasedComponent>)>, PhantomData<fn(S) -> S>);

/// The keys of drafts that are to be spawned together: hash, component, value and owner.
pub type Claims<'a> = HashTable<(u64, usize, &'a dyn ErasedComponent, Entity)>;

impl<S: Schema> DynamicBundle<S> {
    pub fn new(
        record: &Record<S>,
        remap: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result<Self, SaveError> {
        let decode = |(value, enabled): (&super::Value<S>, bool)| {
            let (entry, mut guard) = (value.member().entry, Guard::new(value.as_bytes().len()));
            if let Some(remap) = remap {
                guard = guard.remapping(remap);
            }
            Ok((entry.index, enabled, value.read(&guard, entry.component_codec().decode_one)?))
        };
        Ok(Self(record.iter().map(decode).collect::<Result<_, SaveError>>()?, PhantomData))
    }

    /// Adds a bundle's components, in place of any that it has.
    pub fn overlay<B: BundleOf<S>>(&mut self, bundle: B) {
        struct Parts<'a>(&'a mut Vec<(usize, bool, Box<dyn ErasedComponent>)>);

        impl BundleSink for Parts<'_> {
            unsafe fn put<C: Component>(
                &mut self,
                index: usize,
                value: C,
                enabled: bool,
            ) -> Option<C> {
                self.0.retain(|part| part.0 != index);
                self.0.push((index, enabled, Box::new(Some(value))));
                None
            }
        }

        bundle.unpack().write(&mut Parts(&mut self.0));
    }

    /// Checks the rules and the keys, for an entity or a new one, and prepares the index entries.
    pub fn admit(&self, world: &mut World<S>, at: Option<Location>) -> Result<(), Error> {
        let entity = at.map(|at| world.core.storage.slots.handle(at.index));
        self.admit_among(world, at, entity, None)
    }

    /// As [`admit`](Self::admit), beside other drafts. Errors call it `entity`.
    pub fn admit_among<'a>(
        &'a self,
        world: &mut World<S>,
        at: Option<Location>,
        entity: Option<Entity>,
        mut claims: Option<&mut Claims<'a>>,
    ) -> Result<(), Error> {
        let change = |wanted| self.0.iter().find(|part| part.0 == wanted).map(|part| part.1);
        for (component, _, value) in &self.0 {
            world.core.check_rules(at, entity, *component, &change)?;
            let (storage, component, value) = (&mut world.core.storage, *component, &**value);
            let info = storage.stores[component].info;
            value.assert_is_of(&info);
            if !info.role.is_indexed() {
                continue;
            }
            let (hash, holder) = value.prepare_entry(storage, component);
            let Role::Key = info.role else { continue };
            let holder = holder.filter(|&holder| at.is_none_or(|at| at.index != holder));
            let mut holder = holder.map(|holder| storage.slots.handle(holder));
            if let (Some(claims), Some(entity)) = (&mut claims, entity) {
                let same = claims.find(hash, |claim| claim.1 == component && value.equals(claim.2));
                holder = holder.or(same.map(|claim| claim.3));
                claims.insert_unique(hash, (hash, component, value, entity), |claim| claim.0);
            }
            if holder.is_some() {
                return Err(Error::DuplicateKey { entity, component: info.display_name(), holder });
            }
        }
        Ok(())
    }

    /// Spawns it with the next handle, if it is admitted.
    pub fn spawn(self, world: &mut World<S>) -> Result<Entity, Error> {
        self.spawn_as(world, None)
    }

    fn spawn_as(self, world: &mut World<S>, reserved: Option<Entity>) -> Result<Entity, Error> {
        self.admit(world, None)?;
        let storage = &mut world.core.storage;
        let entity = reserved.unwrap_or_else(|| storage.allocator.get_mut().reserve());
        let table = storage.table_with(self.0.iter().map(|part| part.0).collect());
        // SAFETY: the handle is unused, and the table has exactly the draft's components.
        unsafe {
            let at = storage.push(entity, table);
            self.put(storage, (None, at));
        }
        Ok(entity)
    }

    /// Gives it to a live entity, if it is admitted.
    pub fn insert(self, world: &mut World<S>, entity: Entity) -> Result<(), Error> {
        let from = world.core.storage.slots.find(entity).expect("the entity is alive");
        self.admit(world, Some(from))?;
        let storage = &mut world.core.storage;
        let held = storage.tables()[from.table].components.iter().copied();
        let table = storage.table_with(held.chain(self.0.iter().map(|part| part.0)).collect());
        // SAFETY: the place is current, and the new table adds only the draft's components.
        unsafe {
            let at = if table == from.table { from } else { storage.relocate(from, table) };
            self.put(storage, (Some(from.table), at));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// It has just been admitted for the entity, which is now in the table for it.
    unsafe fn put(mut self, storage: &mut Storage, to: Move) {
        for (component, enabled, value) in &mut self.0 {
            // SAFETY: the caller's promise. Admitting it checked each value's type.
            unsafe { value.put(storage, *component, to, *enabled) };
        }
    }
}

impl<S: Schema> World<S> {
    /// Spawns what `make` gives with a reserved handle, which is released if either step fails.
    pub(crate) fn spawn_reserved_with(
        &mut self,
        entity: Entity,
        make: impl FnOnce() -> Result<DynamicBundle<S>, Error>,
    ) -> Result<(), Error> {
        let spawned = make().and_then(|bundle| bundle.spawn_as(self, Some(entity)));
        spawned.map(drop).inspect_err(|_| self.allocator_mut().release(entity))
    }
}
