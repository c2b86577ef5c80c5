//! Structural changes: spawning, despawning, inserting, removing and toggling.

#![allow(unsafe_code)]

use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, BundleUse, Diagnostic, Rule, check_bundle, emit_error};
use crate::raw::{
    BundleOf, BundleSink, BundleValues, Component, Core, FEW, Has, Presence, Schema, Storage,
    TableEdge, Toggleable, World, append,
};

impl<S: Schema> World<S> {
    /// Makes an entity with the bundle's components.
    ///
    /// A bundle that has a component twice, has a key, or could break a `requires` or
    /// `excludes`, doesn't compile.
    #[inline]
    pub fn spawn<B: BundleOf<S>>(&mut self, bundle: B) -> Entity {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Spawn)) };
        // SAFETY: just checked.
        unsafe { self.spawn_checked(bundle) }
    }

    /// # Safety
    ///
    /// `check_bundle` passes for a spawn that must succeed.
    #[inline]
    pub(crate) unsafe fn spawn_checked<B: BundleOf<S>>(&mut self, bundle: B) -> Entity {
        let values = bundle.unpack();
        let (choices, _) = self.choices(None, &values, None);
        let entity = self.core.storage.allocator.get_mut().reserve();
        // SAFETY: the handle was just reserved, and the bundle checked.
        unsafe { self.place::<B>(entity, choices, values) };
        entity
    }

    /// As [`spawn`](Self::spawn), for a bundle with a key, or whose `Option`s decide whether it
    /// is valid.
    ///
    /// # Errors
    ///
    /// [`Error::DuplicateKey`], [`Error::Requires`] or [`Error::Excludes`].
    pub fn try_spawn<B: BundleOf<S>>(&mut self, bundle: B) -> Result<Entity, Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::TrySpawn)) };
        // SAFETY: the bundle was just checked, and these are its values.
        unsafe { self.try_spawn_unpacked::<B>(bundle.unpack()) }
    }

    /// # Safety
    ///
    /// The values were unpacked from a `B`, for which `check_bundle` passes.
    pub(crate) unsafe fn try_spawn_unpacked<B: BundleOf<S>>(
        &mut self,
        values: impl BundleValues<S>,
    ) -> Result<Entity, Error> {
        let choices = self.admit::<B>(None, &values, None)?;
        let entity = self.core.storage.allocator.get_mut().reserve();
        // SAFETY: the handle was just reserved, and the caller vouches for the values.
        unsafe { self.place::<B>(entity, choices, values) };
        Ok(entity)
    }

    /// Spawns a bundle with a reserved handle, which is released if that fails. It panics if the
    /// handle's slot is in use, or the bundle has a component twice.
    #[inline]
    pub(crate) fn spawn_reserved<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        /// Gives the handle back if the bundle is refused, or its `Drop`, `Hash` or `Eq` panics.
        struct Unused<'w, S: Schema>(&'w mut World<S>, Entity);

        impl<S: Schema> Drop for Unused<'_, S> {
            fn drop(&mut self) {
                self.0.core.storage.allocator.get_mut().release(self.1);
            }
        }

        let unused = Unused(self, entity);
        assert!(const { check_bundle(B::CONTENTS, &[], BundleUse::Insert).is_none() });
        let values = bundle.unpack();
        let choices = unused.0.admit::<B>(None, &values, None)?;
        core::mem::forget(unused);
        // SAFETY: the caller's promise.
        unsafe { self.place::<B>(entity, choices, values) };
        Ok(())
    }

    /// # Safety
    ///
    /// As for `spawn_reserved`. The values were unpacked from a `B`, and `choices` are theirs.
    #[inline(always)]
    unsafe fn place<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        choices: u64,
        values: impl BundleValues<S>,
    ) {
        let table = self.core.destination(0, B::CONTENTS, choices);
        if const { B::CONTENTS.is_plain() && B::CONTENTS.counts().0 <= FEW } {
            // SAFETY: the caller's promise, and the table is the bundle's.
            return unsafe { append::<S, B>(&mut self.core.storage, entity, table, values) };
        }
        // SAFETY: the table has exactly the bundle's components, which are written next.
        let at = unsafe { self.core.storage.push(entity, table) };
        values.write(&mut Put { storage: &mut self.core.storage, from: None, at });
    }

    /// Removes an entity, drops its components and cuts its links. The sources of its links
    /// go too, where the relation has `cascade`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let alive = self.core.storage.despawn(entity);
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

    /// It panics if the bundle has a component twice.
    #[inline]
    pub(crate) fn insert_bundle<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        assert!(const { check_bundle(B::CONTENTS, &[], BundleUse::Insert).is_none() });
        let values = bundle.unpack();
        let Some(from) = self.core.storage.slots.find(entity) else {
            let mut first = None;
            let (mut choices, _) = self.choices(None, &values, None);
            B::CONTENTS.for_each(&mut choices, &mut |c, _| first = first.or(Some(c)));
            return Err(Error::NoSuchEntity {
                entity,
                component: first.map(|c| self.core.name(c)),
            });
        };
        let choices = self.admit::<B>(Some(from), &values, None)?;
        let mut at = from;
        if const { !B::CONTENTS.is_all_sparse() } {
            let table = self.core.destination(from.table, B::CONTENTS, choices);
            if table != from.table {
                // SAFETY: the new table adds only the bundle's components, written next.
                at = unsafe { self.core.storage.relocate(from, table) };
            }
        }
        values.write(&mut Put { storage: &mut self.core.storage, from: Some(from.table), at });
        Ok(())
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
        let value = self.take::<C>(entity)?;
        Ok(self.note_removal(entity, value, C::CLONE).expect("it can be cloned, if it is tracked"))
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
        let value = self.take::<C>(entity)?;
        self.note_removal(entity, value, None);
        Ok(())
    }

    #[inline(always)]
    fn take<C: Component>(&mut self, entity: Entity) -> Result<C, Error>
    where
        S: Has<C>,
    {
        let at = self.admit_change::<C>(entity, false)?;
        // SAFETY: `Has` vouches for the index.
        let value = unsafe { self.core.storage.take(S::INDEX, at) };
        value.ok_or_else(|| Error::MissingComponent { entity, component: self.core.name(S::INDEX) })
    }

    /// Hands the value back, unless its tracker wants it and there is no `clone`.
    #[inline(always)]
    fn note_removal<C: Component>(
        &mut self,
        entity: Entity,
        value: C,
        clone: Option<fn(&C) -> C>,
    ) -> Option<C>
    where
        S: Has<C>,
    {
        if C::TRACKED
            && let Some(tracker) = &mut self.core.storage.stores[S::INDEX].tracker
        {
            // SAFETY: `Has` vouches for the index.
            return unsafe { tracker.keep(entity, value, clone) };
        }
        Some(value)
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
        let at = self.admit_change::<C>(entity, on)?;
        let store = &mut self.core.storage.stores[S::INDEX];
        let Some((table, row)) = store.find(C::Presence::SPARSE, at) else {
            return Err(Error::MissingComponent { entity, component: store.info.display_name() });
        };
        if C::TRACKED && on && !store.is_enabled(table, row) {
            store.tracker().dirty.mark(at.index);
        }
        store.set_enabled(table, row, on);
        Ok(())
    }

    /// Finds an entity whose `C`, if it has one, may become present or absent.
    #[inline(always)]
    fn admit_change<C: Component>(&self, entity: Entity, present: bool) -> Result<Location, Error>
    where
        S: Has<C>,
    {
        let Some(at) = self.core.storage.slots.find(entity) else {
            return Err(Error::NoSuchEntity { entity, component: Some(self.core.name(S::INDEX)) });
        };
        if const { Rule::any_involves(S::RULES, &S::MEMBER) }
            && self.core.storage.stores[S::INDEX].state(at).is_some()
        {
            self.core.check_change(at, S::INDEX, present)?;
        }
        Ok(at)
    }
}

impl Core {
    /// The table that an entity of table `from` goes to when it is given a bundle.
    #[inline(always)]
    pub(crate) fn destination(
        &mut self,
        from: usize,
        contents: &'static BundleInfo,
        choices: u64,
    ) -> usize {
        let known = self.storage.repeat(from, move_by(contents, choices));
        known.unwrap_or_else(|| self.other_destination(from, contents, choices))
    }

    #[cold]
    fn other_destination(
        &mut self,
        from: usize,
        contents: &'static BundleInfo,
        choices: u64,
    ) -> usize {
        self.storage.follow(from, move_by(contents, choices), &|set| {
            contents.for_each(&mut { choices }, &mut |component, _| set.push(component));
        })
    }

    #[cold]
    fn name(&self, component: usize) -> &'static str {
        self.storage.stores[component].info.display_name()
    }
}

const fn check_removal<C: Component>() -> Option<Diagnostic> {
    if !C::TRACKED || C::CLONE.is_some() {
        return None;
    }
    let remedy = "` is tracked, so `Changes` gets its last value too; derive `Clone` for it, or call `discard`";
    Some(Diagnostic::new(&["`", C::NAME.written, remedy]))
}

/// One address means one description. One description may have several addresses, which
/// costs a second entry in the cache of moves and no more.
#[inline(always)]
fn move_by(contents: &'static BundleInfo, choices: u64) -> TableEdge {
    TableEdge { bundle: core::ptr::from_ref(contents).addr(), detail: choices }
}

/// Writes a bundle to an entity that is in the table for it, and came from table `from`.
struct Put<'w> {
    storage: &'w mut Storage,
    from: Option<usize>,
    at: Location,
}

impl BundleSink for Put<'_> {
    #[inline(always)]
    unsafe fn put<C: Component>(&mut self, index: usize, value: C, enabled: bool) -> Option<C> {
        // SAFETY: the bundle gives the index of `C`, and has it only once.
        unsafe { self.storage.put(index, (self.from, self.at), value, enabled) }
    }
}
