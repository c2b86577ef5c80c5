//! Putting instances and prototypes into a world.

use super::compiled::PrototypeLink;
use super::{InstanceOf, Template};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{BundleUse, check_bundle, emit_error};
use crate::raw::{BundleOf, DynamicBundle, KeyClaims, Relation, Schema, World};

impl<S: Schema> World<S> {
    /// Makes an instance of a template. The bundle, which may be `()`, adds to the template's own
    /// components and replaces them, so the bundle can give the instance a position or a key.
    ///
    /// An instance of a shared template is linked to its [`Prototype`](super::Prototype), which
    /// is spawned too if the world has none of that name.
    ///
    /// # Errors
    ///
    /// As for [`try_spawn`](Self::try_spawn).
    pub fn spawn_template<B: BundleOf<S>>(
        &mut self,
        template: &Template<S>,
        bundle: B,
    ) -> Result<Entity, Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.spawn_instance(template, bundle, None)
    }

    /// Writes a template's shared components over those of its prototype, if the world has one.
    ///
    /// Spawning never changes a prototype, so call this for a template that was edited since the
    /// world was saved. A component that the template no longer shares stays until it is removed.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert).
    pub fn update_prototype(&mut self, template: &Template<S>) -> Result<(), Error> {
        let Some(link) = template.link() else { return Ok(()) };
        let Some(prototype) = self.find_prototype(link)? else { return Ok(()) };
        self.insert_record(prototype, template.shared())
    }

    /// Spawns an instance, with the `reserved` handle if there is one, which is released on failure.
    pub(crate) fn spawn_instance(
        &mut self,
        template: &Template<S>,
        bundle: impl BundleOf<S>,
        reserved: Option<Entity>,
    ) -> Result<Entity, Error> {
        let mut spawner = self.with_handle(reserved);
        let mut values = template.own().decode(None)?;
        values.overlay(bundle);
        let Some(link) = template.link() else {
            let reserved = spawner.take();
            return spawner.world().spawn_values_as(reserved, values);
        };
        let prototype = match spawner.world().find_prototype(link)? {
            Some(found) => Ok(found),
            None => Err(spawner.world().new_prototype(template, link, &values)?),
        };
        let reserved = spawner.take();
        spawner.world().observed(|world| {
            let entity = world.spawn_values_as(reserved, values)?;
            let prototype = prototype.or_else(|values| world.spawn_values(values))?;
            world.add_link((link.relation, InstanceOf::LINKING), entity, prototype).map(|()| entity)
        })
    }

    /// The components of a prototype, if it and its first instance can both be spawned.
    fn new_prototype(
        &mut self,
        template: &Template<S>,
        link: &PrototypeLink<S>,
        instance: &DynamicBundle<S>,
    ) -> Result<DynamicBundle<S>, Error> {
        let mut record = template.shared().clone();
        for (key, _) in link.key.iter() {
            record.insert(key.clone());
        }
        let prototype = record.decode(None)?;
        let mut claims = KeyClaims::default();
        self.check_spawn(instance, None, &mut claims)?;
        self.check_spawn(&prototype, None, &mut claims)?;
        drop(claims);
        Ok(prototype)
    }

    /// Looks the prototype up by its key. The handle isn't cached, so no load or rollback can leave
    /// a stale one.
    fn find_prototype(&mut self, link: &PrototypeLink<S>) -> Result<Option<Entity>, Error> {
        link.key.iter().next().map_or(Ok(None), |(key, _)| self.holder_of_key(key))
    }
}
