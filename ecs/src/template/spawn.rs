//! Putting instances and prototypes into a world.

#![allow(unsafe_code)]

use super::blueprint::Link;
use super::{InstanceOf, Template};
use crate::check::{Spawning, check_bundle, refuse};
use crate::entity::Entity;
use crate::error::Error;
use crate::save::Draft;
use crate::schema::Schema;
use crate::storage::Relation;
use crate::world::{BundleOf, World};

impl<S: Schema> World<S> {
    /// Makes an instance of a template. The bundle, which may be `()`, adds to the template's own
    /// components and replaces them, so it can give the instance a position or a key.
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
        const { refuse(&check_bundle(B::CONTENTS, S::RULES, Spawning::No)) };
        // SAFETY: there is no reserved handle.
        unsafe { self.instantiate(None, template, bundle) }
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

    /// # Safety
    ///
    /// Any handle was reserved from this world and is unused.
    pub(crate) unsafe fn instantiate<B: BundleOf<S>>(
        &mut self,
        reserved: Option<Entity>,
        template: &Template<S>,
        bundle: B,
    ) -> Result<Entity, Error> {
        let draft = Draft::new(template.own(), None).map_err(Error::from).and_then(|mut draft| {
            draft.overlay(bundle);
            draft.admit(self, None).map(|()| draft)
        });
        let allocator = self.core.storage.allocator.get_mut();
        let draft =
            draft.inspect_err(|_| reserved.into_iter().for_each(|it| allocator.release(it)))?;
        let entity = reserved.unwrap_or_else(|| allocator.reserve());
        // SAFETY: the handle is unused, and the draft was just admitted.
        unsafe { draft.spawn(self, entity) };
        let Some(link) = template.link() else { return Ok(entity) };
        // This fails only for a new prototype with a shared key that is taken.
        let linked = self.find_or_spawn_prototype(template, link).and_then(|prototype| {
            self.core.storage.link((link.relation, InstanceOf::LINKING), entity, prototype)
        });
        linked.map(|()| entity).or_else(|error| self.despawn(entity).and(Err(error)))
    }

    fn find_or_spawn_prototype(
        &mut self,
        template: &Template<S>,
        link: &Link<S>,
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

    /// It asks who holds the key. Nothing else remembers that, so no load or rollback outdates it.
    fn find_prototype(&mut self, link: &Link<S>) -> Result<Option<Entity>, Error> {
        Ok(match Draft::new(&link.key, None)?.admit(self, None) {
            Err(Error::DuplicateKey { holder, .. }) => holder,
            _ => None,
        })
    }
}
