//! Putting instances and prototypes into a world.

use super::compiled::PrototypeLink;
use super::{InstanceOf, Template};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{BundleUse, check_bundle, emit_error};
use crate::raw::{BundleOf, DynamicBundle, Relation, Schema, World};

impl<S: Schema> Template<S> {
    /// The components of an instance with this bundle.
    pub(crate) fn instance(&self, bundle: impl BundleOf<S>) -> Result<DynamicBundle<S>, Error> {
        let mut values = self.own().decode(None)?;
        values.overlay(bundle);
        Ok(values)
    }
}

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
        let values = template.instance(bundle)?;
        self.observed(|world| {
            let entity = world.spawn_values(values)?;
            world.link_to_prototype(entity, template).map(|()| entity)
        })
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

    /// Links a new instance to its prototype, if the template has shared components. If linking
    /// fails, the instance is despawned.
    pub(crate) fn link_to_prototype(
        &mut self,
        entity: Entity,
        template: &Template<S>,
    ) -> Result<(), Error> {
        let Some(link) = template.link() else { return Ok(()) };
        // Linking fails only if a new prototype has a shared key that another entity holds.
        let linked = self.find_or_spawn_prototype(template, link).and_then(|prototype| {
            self.add_link((link.relation, InstanceOf::LINKING), entity, prototype)
        });
        linked.or_else(|error| self.despawn(entity).and(Err(error)))
    }

    fn find_or_spawn_prototype(
        &mut self,
        template: &Template<S>,
        link: &PrototypeLink<S>,
    ) -> Result<Entity, Error> {
        if let Some(prototype) = self.find_prototype(link)? {
            return Ok(prototype);
        }
        let mut record = template.shared().clone();
        for (key, _) in link.key.iter() {
            record.insert(key.clone());
        }
        self.spawn_record(&record)
    }

    /// Looks the prototype up by its key. The handle isn't cached, so no load or rollback can leave
    /// a stale one.
    fn find_prototype(&mut self, link: &PrototypeLink<S>) -> Result<Option<Entity>, Error> {
        link.key.iter().next().map_or(Ok(None), |(key, _)| self.holder_of_key(key))
    }
}
