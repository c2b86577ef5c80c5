//! Entities by the value of an indexed component.

use core::borrow::Borrow;
use core::hash::Hash;

use crate::entity::Entity;
use crate::raw::{Has, Indexed, Key, Schema, StoreRef, World};

impl<S: Schema> World<S> {
    /// The index of a component, to find entities by its value.
    pub fn lookup<C: Indexed>(&self) -> Lookup<'_, C>
    where
        S: Has<C>,
    {
        Lookup::new(self.store())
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
    store: StoreRef<'a, C>,
}

impl<'a, C: Indexed> Lookup<'a, C> {
    #[inline]
    pub(crate) fn new(store: StoreRef<'a, C>) -> Self {
        Self { store }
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
        self.store.find_by_value(value)
    }
}

always_copy!(Lookup<'_, C>);

opaque_debug!(Lookup<'_, C>);
