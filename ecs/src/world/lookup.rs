//! Entities by the value of an indexed component.

#![allow(unsafe_code)]

use core::borrow::Borrow;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;

use crate::entity::Entity;
use crate::raw::{Has, Indexed, Key, Presence, Schema, Storage, World};

impl<S: Schema> World<S> {
    /// The index of a component, to find entities by its value.
    pub fn lookup<C: Indexed>(&self) -> Lookup<'_, C>
    where
        S: Has<C>,
    {
        // SAFETY: `Has` vouches for the index.
        unsafe { Lookup::new(&self.core.storage, S::INDEX) }
    }
}

/// Finds entities by their `C`, in constant time: a system's parameter, or from
/// [`World::lookup`]. A disabled component isn't found, though a disabled key stays taken.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, PartialEq, Eq, Hash)]
/// #[component(key)]
/// struct Slug(&'static str);
/// # #[derive(Schema)] #[schema(components(Slug))] struct Game;
/// # let mut world = World::<Game>::new();
///
/// let sword = world.try_spawn(Slug("sword"))?;
/// assert_eq!(world.lookup::<Slug>().get(&Slug("sword")), Some(sword));
/// assert!(world.try_spawn(Slug("sword")).is_err());
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Lookup<'a, C> {
    storage: &'a Storage,
    component: usize,
    invariant: PhantomData<fn(C) -> C>,
}

impl<'a, C: Indexed> Lookup<'a, C> {
    /// # Safety
    ///
    /// `component` is the index of `C`.
    pub(crate) unsafe fn new(storage: &'a Storage, component: usize) -> Self {
        Self { storage, component, invariant: PhantomData }
    }

    /// The entity with this key. As with a `HashMap`, that can be any borrowed form of `C`.
    pub fn get<K: Hash + Eq + ?Sized>(self, key: &K) -> Option<Entity>
    where
        C: Key + Borrow<K>,
    {
        self.all(key).next()
    }

    /// The entities with this value, in the order in which they came to have it.
    pub fn all<K: Hash + Eq + ?Sized>(
        self,
        value: &K,
    ) -> impl DoubleEndedIterator<Item = Entity> + Clone + use<'a, C, K>
    where
        C: Borrow<K>,
    {
        let Self { storage, component, .. } = self;
        let (index, slots) = (storage.index(component), &storage.slots);
        let hash = index.hasher.hash_one(value);
        // SAFETY: the promise of `new`.
        let group = unsafe { storage.find_group(component, hash, |c: &C| c.borrow() == value) };
        let is_enabled = move |&member: &u32| {
            !C::Presence::TOGGLE
                || storage.stores[component].state(slots.place(member)) == Some(true)
        };
        index.members(group).filter(is_enabled).map(|member| slots.handle(member))
    }
}

impl<C> Clone for Lookup<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Lookup<'_, C> {}

impl<C> fmt::Debug for Lookup<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}
