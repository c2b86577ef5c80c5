//! Structural changes: spawning, despawning, inserting, removing and toggling.

use crate::entity::{Entity, Spawned};
use crate::error::Error;
use crate::meta::{BundleUse, Diagnostic, Rule, check_bundle, emit_error};
use crate::raw::{BundleOf, Component, Has, Schema, Toggleable, World, unpack};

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
        const { emit_error(&check_removal::<C>()) };
        self.check_change::<C>(entity, false)?;
        let value = self.store_mut::<C>().take(entity, C::CLONE)?;
        Ok(value.expect("it can be cloned, if it is tracked"))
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
        self.check_change::<C>(entity, false)?;
        self.store_mut::<C>().take(entity, None).map(drop)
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

const fn check_removal<C: Component>() -> Option<Diagnostic> {
    if !C::TRACKED || C::CLONE.is_some() {
        return None;
    }
    Some(Diagnostic::format(
        "`{}` is tracked, so `Changes` gets its last value too; derive `Clone` for it, or call `discard`",
        &[C::NAME.written],
    ))
}
