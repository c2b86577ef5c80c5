//! Putting instances into a world.

use alloc::vec::Vec;

use super::Template;
use super::tree::PendingTree;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{BundleUse, check_bundle, emit_error};
use crate::raw::{BundleOf, KeyClaims, Schema, World, unpack};

/// The most handles that the spawn of a tree keeps on the stack.
const SHORT: usize = 8;

impl<S: Schema> World<S> {
    /// Makes an instance of a template, with its children and its links, and returns the root. The
    /// bundle, which may be `()`, adds to the root's own components and replaces them, so the bundle
    /// can give the instance a position or a key.
    ///
    /// An instance of a shared template is linked to its [`Prototype`](super::Prototype), which
    /// is spawned too if the world has none of that name.
    ///
    /// # Errors
    ///
    /// As for [`try_spawn`](Self::try_spawn) of any of the entities. Then none is spawned.
    #[inline]
    pub fn spawn_template<B: BundleOf<S>>(
        &mut self,
        template: &Template<S>,
        bundle: B,
    ) -> Result<Entity, Error> {
        const { emit_error(&check_bundle(B::CONTENTS, S::RULES, BundleUse::Insert)) };
        self.spawn_instance(template, bundle, None)
    }

    /// Spawns an instance, with the `reserved` handle if there is one, which is released on failure.
    #[inline(always)]
    pub(crate) fn spawn_instance(
        &mut self,
        template: &Template<S>,
        bundle: impl BundleOf<S>,
        reserved: Option<Entity>,
    ) -> Result<Entity, Error> {
        match template.0.cache.single.get() {
            Some(prefab) => self.spawn_prefab(reserved, (prefab, None), unpack(bundle)),
            None => {
                // The call is a small part of what a tree costs.
                core::hint::cold_path();
                self.spawn_planned(template, bundle, reserved)
            }
        }
    }

    /// Spawns a tree, or the first instance of any template.
    #[inline(never)]
    fn spawn_planned(
        &mut self,
        template: &Template<S>,
        bundle: impl BundleOf<S>,
        reserved: Option<Entity>,
    ) -> Result<Entity, Error> {
        let mut handle = self.with_handle(reserved);
        let (plan, mut short, mut long) =
            (template.plan()?, [Entity::PLACEHOLDER; SHORT], Vec::new());
        let count = plan.nodes.len() + plan.prototypes.len();
        let handles = short.get_mut(..count).unwrap_or_else(|| {
            long.resize(count, Entity::PLACEHOLDER);
            &mut long
        });
        let mut tree = PendingTree::new(template, plan, handles);
        tree.prepare(handle.world(), reserved)?;
        if let Some(mut values) = tree.take_root() {
            values.insert(bundle);
            let mut claims = KeyClaims::default();
            handle.world().check_spawn(&values, None, &mut claims)?;
            tree.check(handle.world(), claims)?;
            let reserved = handle.take();
            return tree.spawn(handle.world(), reserved, |world, root, _| {
                world.spawn_values_as(root, values)
            });
        }
        let (prefab, bundle) = (template.prefab()?, unpack(bundle));
        if tree.needs_check() {
            let mut claims = KeyClaims::default();
            handle.world().check_prefab(prefab, &bundle, &mut claims)?;
            tree.check(handle.world(), claims)?;
        }
        let reserved = handle.take();
        tree.spawn(handle.world(), reserved, |world, root, remap| {
            world.spawn_prefab(root, (prefab, remap), bundle)
        })
    }
}
