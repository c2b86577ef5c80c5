//! Cloning entities, and moving them to another world.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::collections::End;
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{Acyclic, DynamicBundle, HasRelation, KeyClaims, Schema, World};

/// The index of a relation, a source and a target.
type LinkOf = (usize, Entity, Entity);

/// Handles within components stay as they are. To have them remapped, merge a scene.
impl<S: Schema> World<S> {
    /// Spawns a clone of an entity, with the original's links to its targets, so that a clone of a child
    /// is its sibling. A `one_to_one` link stays with the original.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], [`Error::NotClone`], or [`Error::DuplicateKey`] if the entity has a key.
    /// Then take [`clone_components`](Self::clone_components), and give the bundle another key.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity, Error> {
        Ok(self.clone_all(&[entity], None)?[&entity])
    }

    /// Spawns a clone of an entity and of its descendants by `R`, and returns the clone of each. Links
    /// among them lead to the clones, in every relation. Links to other targets are as in
    /// [`clone_entity`](Self::clone_entity).
    ///
    /// # Errors
    ///
    /// As for `clone_entity`, for any of the entities. Then none is cloned.
    pub fn clone_tree<R: Acyclic>(
        &mut self,
        root: Entity,
    ) -> Result<BTreeMap<Entity, Entity>, Error>
    where
        S: HasRelation<R>,
    {
        self.clone_all(&self.subtree::<R>(root), None)
    }

    pub(crate) fn subtree<R: Acyclic>(&self, root: Entity) -> Vec<Entity>
    where
        S: HasRelation<R>,
    {
        core::iter::once(root).chain(self.links::<R>().descendants(root)).collect()
    }

    /// Clones distinct entities. The first clone gets the `reserved` handle, which is released on failure.
    pub(crate) fn clone_all(
        &mut self,
        entities: &[Entity],
        reserved: Option<Entity>,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let mut spawner = self.with_handle(reserved);
        let world = spawner.world();
        let bundles: Vec<_> =
            entities.iter().map(|&it| world.clone_components(it)).collect::<Result<_, _>>()?;
        bundles
            .iter()
            .try_for_each(|bundle| world.check_spawn(bundle, None, &mut KeyClaims::default()))?;
        let links = world.links_from(entities);
        let inside = BTreeSet::from_iter(entities);
        let is_copied = |&(relation, _, target): &LinkOf| {
            world.storage().linking(relation).many_sources || inside.contains(&target)
        };
        let links = Vec::from_iter(links.into_iter().filter(is_copied));
        world.check_copies(links.iter())?;
        let (orders, reserved) = (world.target_orders(entities), spawner.take());
        spawner.world().observed(|world| {
            let (mut clones, mut reserved) = (BTreeMap::new(), reserved);
            for (&original, bundle) in entities.iter().zip(bundles) {
                clones.insert(original, world.spawn_values_as(reserved.take(), bundle)?);
            }
            for (relation, source, target) in links {
                let new_target = clones.get(&target).copied().unwrap_or(target);
                world.copy_link(relation, [source, target], [clones[&source], new_target])?;
            }
            world.order_targets(&orders, |it| Some(clones.get(&it).copied().unwrap_or(it)));
            Ok(clones)
        })
    }

    /// Despawns an entity, and returns its components. What its cascade takes is dropped.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], or [`Error::NotClone`] for a tracked component, whose value
    /// [`Changes`](crate::Changes) gets too.
    pub fn take(&mut self, entity: Entity) -> Result<DynamicBundle<S>, Error> {
        self.check_take(entity, None)?;
        self.despawn_after(&self.storage().with_cascade([entity]), |world| {
            world.take_values(entity)
        })
    }

    /// Moves entities to another world, with all that a despawn would take with them, and returns the
    /// new handle of each. Links among them are kept, and their other links are cut. Only tracked
    /// components and link data need to be `Clone`, and none needs serde.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Hero;
    /// # #[derive(Component)] struct Sword;
    /// # #[derive(Relation)] #[relation(acyclic, cascade)] struct HeldBy;
    /// # #[derive(Schema)] #[schema(components(Hero, Sword), relations(HeldBy))] struct Level;
    /// let (mut cave, mut castle) = (World::<Level>::new(), World::<Level>::new());
    /// let hero = cave.spawn_tree::<HeldBy>(WithChildren(Hero, [Sword]))?;
    ///
    /// let hero = cave.move_to(&mut castle, [hero])?[&hero];
    /// assert_eq!(castle.links::<HeldBy>().sources(hero).len(), 1);
    /// assert!(cave.is_empty());
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`take`](Self::take), or [`Error::DuplicateKey`] for a key that `target` has already.
    /// Neither world is changed then.
    pub fn move_to(
        &mut self,
        target: &mut Self,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let roots = Vec::from_iter(entities);
        if let Some(&entity) = roots.iter().find(|&&root| !self.contains(root)) {
            return Err(Error::NoSuchEntity { entity, component: None });
        }
        let entities = self.storage().with_cascade(roots);
        entities.iter().try_for_each(|&entity| self.check_take(entity, Some(target)))?;
        let (mut links, inside) = (self.links_from(&entities), BTreeSet::from_iter(&entities));
        links.retain(|(_, _, target)| inside.contains(target));
        // The readers of a tracked relation get a clone of the data.
        self.check_copies(links.iter().filter(|link| self.storage().linking(link.0).tracked))?;
        let orders = self.target_orders(&entities);
        // The target's observers wait, so that their panic can't leave entities in neither world.
        let moved = self.despawn_after(&entities, |world| {
            target.without_observers(|target| {
                let mut moved = BTreeMap::new();
                for &entity in &entities {
                    moved.insert(entity, target.spawn_values(world.take_values(entity)?)?);
                }
                for &(relation, source, old_target) in &links {
                    let old = [source, old_target];
                    world.move_link(relation, old, target, old.map(|end| moved[&end]))?;
                }
                target.order_targets(&orders, |it| moved.get(&it).copied());
                Ok::<_, Error>(moved)
            })
        })?;
        target.observed(|target| {
            entities.iter().for_each(|entity| target.after_spawn(moved[entity]));
            for (relation, source, old_target) in links {
                target.after_link(relation, moved[&source].index(), moved[&old_target].index());
            }
        });
        Ok(moved)
    }

    /// Refuses links whose data can't be cloned.
    fn check_copies<'a>(&self, mut links: impl Iterator<Item = &'a LinkOf>) -> Result<(), Error> {
        links.find(|link| !self.can_copy_links(link.0)).map_or(Ok(()), |&(relation, source, _)| {
            Err(Error::NotClone {
                entity: Some(source),
                component: self.storage().store(relation).info().display_name(),
            })
        })
    }

    /// The links whose sources are among some live entities. Each target's sources come in their order.
    fn links_from(&self, entities: &[Entity]) -> Vec<LinkOf> {
        let (storage, mut found) = (self.storage(), Vec::new());
        let inside =
            hashbrown::HashSet::<_>::from_iter(entities.iter().map(|entity| entity.index()));
        for (relation, store) in storage.stores().iter().enumerate() {
            let Some(graph) = store.links() else { continue };
            let link = |source, target| {
                (relation, storage.slots().handle(source), storage.slots().handle(target))
            };
            for index in entities.iter().map(|entity| entity.index()) {
                let sources =
                    graph.across(End::Target, index).filter(|source| inside.contains(source));
                found.extend(sources.map(|source| link(source, index)));
                let outside =
                    graph.across(End::Source, index).filter(|target| !inside.contains(target));
                found.extend(outside.map(|target| link(index, target)));
            }
        }
        found
    }

    /// The links of those entities that have several targets in one relation, in each source's order.
    fn target_orders(&self, entities: &[Entity]) -> Vec<LinkOf> {
        let (storage, mut found) = (self.storage(), Vec::new());
        for (relation, store) in storage.stores().iter().enumerate() {
            let Some(graph) = store.links().filter(|graph| graph.has_many_targets()) else {
                continue;
            };
            for &source in entities {
                let targets = graph.across(End::Source, source.index());
                found.extend(
                    targets.map(|target| (relation, source, storage.slots().handle(target))),
                );
            }
        }
        found
    }

    /// Puts the counterparts of some links in the order of those links, among their sources' targets.
    fn order_targets(&mut self, links: &[LinkOf], counterpart: impl Fn(Entity) -> Option<Entity>) {
        for &(relation, source, target) in links {
            if let (Some(source), Some(target)) = (counterpart(source), counterpart(target)) {
                self.place_link(relation, [source, target], (End::Source, usize::MAX))
                    .expect("the link was made");
            }
        }
    }
}
