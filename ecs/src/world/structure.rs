//! Structural changes: spawning, despawning, inserting, removing and toggling.

use crate::entity::{Entity, Spawned};
use crate::error::Error;
use crate::meta::{
    BundleInfo, BundleUse, Diagnostic, Parts, Rule, check_bundle, emit_error, propagate,
};
use crate::raw::{
    BundleOf, Component, Disposal, DynamicBundle, Has, Schema, Toggleable, World, unpack,
};

const RETURNED: &str = "the removal was asked for the values";

/// The empty bundle.
pub const NOTHING: &BundleInfo = Parts::NONE.0;

impl<S: Schema> World<S> {
    /// Makes an entity with the bundle's components.
    ///
    /// A bundle that has a component twice, has a key, or could break a `requires` or
    /// `excludes`, doesn't compile.
    #[inline]
    pub fn spawn<B: BundleOf<S>>(&mut self, bundle: B) -> Entity {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Spawn)) };
        self.spawn_bundle(bundle)
    }

    /// Spawns an entity for each bundle, with the handles that [`spawn`](Self::spawn) would
    /// give, but faster. If the iterator panics, the bundles that it gave are spawned.
    pub fn spawn_batch<I>(&mut self, bundles: I) -> Spawned
    where
        I: IntoIterator<Item: BundleOf<S>>,
    {
        const { emit_error(&check_bundle(I::Item::CONTENTS, S::RULES, BundleUse::Spawn)) };
        self.spawn_bundles(bundles.into_iter())
    }

    /// As [`spawn`](Self::spawn), for a bundle with a key, or whose `Option`s decide whether it
    /// is valid.
    ///
    /// # Errors
    ///
    /// [`Error::DuplicateKey`], [`Error::Requires`] or [`Error::Excludes`].
    pub fn try_spawn<B: BundleOf<S>>(&mut self, bundle: B) -> Result<Entity, Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::TrySpawn)) };
        self.spawn_values(unpack(bundle))
    }

    /// Removes an entity, drops its components and cuts its links. The sources of its links
    /// go too, where the relation has `cascade`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let alive = self.despawn_if_alive(entity);
        if alive { Ok(()) } else { Err(Error::NoSuchEntity { entity, component: None }) }
    }

    /// Adds the bundle's components to an entity. One that it has already is replaced, and
    /// enabled; a `None` leaves what is there.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], [`Error::DuplicateKey`], [`Error::Requires`] or
    /// [`Error::Excludes`].
    #[inline]
    pub fn insert<B: BundleOf<S>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.insert_bundle(entity, bundle)
    }

    /// As [`insert`](Self::insert), for only those of the bundle's components that the entity lacks.
    /// One that is disabled counts as there.
    ///
    /// # Errors
    ///
    /// As for `insert`.
    #[doc(alias = "insert_if_new")]
    pub fn insert_if_absent<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.insert_absent_parts(entity, bundle)
    }

    pub(crate) fn insert_absent_parts<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        let (storage, parts) = (self.storage(), Parts::all(B::CONTENTS));
        let has =
            |component| storage.slots().find(entity).is_some_and(|at| storage.has(component, at));
        if parts.first(has).is_none() {
            return self.insert_bundle(entity, bundle);
        }
        if parts.first(|component| !has(component)).is_none() {
            return Ok(());
        }
        let mut absent = DynamicBundle::new();
        absent.insert(bundle).retain(|component| !has(component));
        self.insert_values(entity, absent)
    }

    /// Takes a component from an entity, even if it is disabled. A tracked one must be `Clone`,
    /// since [`Changes`](crate::Changes) gets its value too; else use [`discard`](Self::discard).
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], [`Error::MissingComponent`] or [`Error::Requires`].
    #[inline]
    pub fn remove<C: Component>(&mut self, entity: Entity) -> Result<C, Error>
    where
        S: Has<C>,
    {
        const { emit_error(&check_exchange(<C as BundleOf<S>>::CONTENTS, NOTHING, true)) };
        Ok(self.take_bundle(entity, Disposal::Return)?.expect(RETURNED))
    }

    /// As [`remove`](Self::remove), without returning the value.
    ///
    /// # Errors
    ///
    /// As for `remove`.
    #[inline]
    pub fn discard<C: Component>(&mut self, entity: Entity) -> Result<(), Error>
    where
        S: Has<C>,
    {
        self.take_bundle::<C>(entity, Disposal::Drop).map(drop)
    }

    /// As [`remove`](Self::remove), for all of a bundle in one move. The rules must hold only for the
    /// outcome. An `Option` in the bundle is taken if the entity has all of it.
    ///
    /// # Errors
    ///
    /// As for `remove`.
    pub fn remove_bundle<B: BundleOf<S>>(&mut self, entity: Entity) -> Result<B, Error> {
        const { emit_error(&check_exchange(B::CONTENTS, NOTHING, true)) };
        Ok(self.take_bundle(entity, Disposal::Return)?.expect(RETURNED))
    }

    /// As [`remove_bundle`](Self::remove_bundle), without returning the values.
    ///
    /// # Errors
    ///
    /// As for [`remove`](Self::remove).
    pub fn discard_bundle<B: BundleOf<S>>(&mut self, entity: Entity) -> Result<(), Error> {
        const { emit_error(&check_exchange(B::CONTENTS, NOTHING, false)) };
        self.take_bundle::<B>(entity, Disposal::Drop).map(drop)
    }

    /// Removes whatever an entity has of a bundle, if the entity is alive.
    #[inline(never)]
    pub(crate) fn remove_if_present<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
    ) -> Result<(), Error> {
        if !self.contains(entity) {
            return Ok(());
        }
        self.take_bundle::<B>(entity, Disposal::DropIfPresent).map(drop)
    }

    /// [Removes](Self::remove_bundle) the bundle `Old` and [inserts](Self::insert) another, in one move. The
    /// rules must hold only for the outcome. It doesn't compile if a component is in both.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Egg(u32);
    /// # #[derive(Component)] #[component(excludes(Egg))] struct Chick;
    /// # #[derive(Schema)] #[schema(components(Egg, Chick))] struct Farm;
    /// # let mut world = World::<Farm>::new();
    /// let bird = world.spawn(Egg(21));
    /// let Egg(days) = world.exchange(bird, Chick)?;
    /// assert_eq!(days, 21);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `remove` and `insert`.
    pub fn exchange<Old: BundleOf<S>, New: BundleOf<S>>(
        &mut self,
        entity: Entity,
        new: New,
    ) -> Result<Old, Error> {
        const { emit_error(&check_exchange(Old::CONTENTS, New::CONTENTS, true)) };
        Ok(self.exchange_bundles(entity, new, Disposal::Return)?.expect(RETURNED))
    }

    /// As [`try_spawn`](Self::try_spawn), for a bundle that was put together at run time.
    ///
    /// # Errors
    ///
    /// As for `try_spawn`.
    pub fn spawn_dynamic(&mut self, bundle: DynamicBundle<S>) -> Result<Entity, Error> {
        self.spawn_values(bundle)
    }

    /// As [`insert`](Self::insert), for a bundle that was put together at run time.
    ///
    /// # Errors
    ///
    /// As for `insert`.
    pub fn insert_dynamic(
        &mut self,
        entity: Entity,
        bundle: DynamicBundle<S>,
    ) -> Result<(), Error> {
        self.insert_values(entity, bundle)
    }

    /// A handle for an entity that [`spawn_at`](Self::spawn_at) will make later, so that other values can
    /// refer to it meanwhile. Until then it finds nothing.
    pub fn reserve(&mut self) -> Entity {
        let entity = self.allocator_mut().reserve();
        self.state_mut().reserved.insert(entity);
        entity
    }

    /// As [`try_spawn`](Self::try_spawn), with a handle from [`reserve`](Self::reserve).
    ///
    /// # Errors
    ///
    /// [`Error::NotReserved`], or as for `try_spawn`. The handle then stays reserved, if it was.
    pub fn spawn_at<B: BundleOf<S>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::TrySpawn)) };
        self.spawn_values_at(entity, unpack(bundle))
    }

    /// Gives up a handle from [`reserve`](Self::reserve), which then finds nothing for good.
    ///
    /// # Errors
    ///
    /// [`Error::NotReserved`].
    pub fn release(&mut self, entity: Entity) -> Result<(), Error> {
        let was_reserved = self.state_mut().reserved.remove(&entity);
        was_reserved
            .then(|| self.allocator_mut().release(entity))
            .ok_or(Error::NotReserved { entity })
    }

    /// Enables or disables a component. A disabled one keeps its value and its place, but
    /// is absent to queries, [`get`](Self::get), [`has`](Self::has) and the rules.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], [`Error::MissingComponent`], [`Error::Requires`] or
    /// [`Error::Excludes`].
    #[inline]
    pub fn set_enabled<C: Toggleable>(&mut self, entity: Entity, on: bool) -> Result<(), Error>
    where
        S: Has<C>,
    {
        self.check_change::<C>(entity, on)?;
        self.store_mut::<C>().set_enabled(entity, on)
    }

    /// Checks that the rules let an entity's `C` become present or absent. An entity with no `C`
    /// passes.
    #[inline(always)]
    fn check_change<C: Component>(&self, entity: Entity, present: bool) -> Result<(), Error>
    where
        S: Has<C>,
    {
        let storage = self.storage();
        if const { Rule::any_involves(S::RULES, &S::MEMBER) }
            && let Some(at) = storage.slots().find(entity)
            && storage.store(S::INDEX).state(at).is_some()
        {
            let change = |other| (other == S::INDEX).then_some(present);
            storage.check_rules(self.rules(), Some(at), Some(entity), S::INDEX, &change)?;
        }
        Ok(())
    }
}

/// Checks a change that removes `old` and inserts `new`, and that `returns` the values of `old` or drops them.
pub const fn check_exchange(
    old: &'static BundleInfo,
    new: &'static BundleInfo,
    returns: bool,
) -> Option<Diagnostic> {
    if let Some(member) = old.first_shared_with(new) {
        return Some(Diagnostic::format(
            "`{}` is in both bundles; inserting it replaces the old value, so leave it out of the first",
            &[member.name],
        ));
    }
    propagate!(check_bundle(old, &[], BundleUse::Insert));
    propagate!(check_bundle(new, &[], BundleUse::Insert));
    match old.first_unreturnable() {
        Some(member) if returns => Some(Diagnostic::format(
            "`{}` is tracked, so `Changes` gets its last value too; derive `Clone` for it, or call `discard`",
            &[member.name],
        )),
        _ => None,
    }
}
