//! Adding a scene's entities to a live world.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cell::Cell;

use hashbrown::HashMap;

use super::catalogue::Catalogue;
use super::dangling::DanglingHandles;
use super::events::disowning_timer_ids;
use super::links::build_graph;
use super::{Member, MemberKind, Record, SaveError, Scene};
use crate::collections::End;
use crate::entity::{Allocator, Entity, Spawned};
use crate::error::Error;
use crate::meta::Linking;
use crate::raw::{DynamicBundle, KeyClaims, Schema, World};

/// The stable name of the component `template::Prototype`. Saves store it, so it never changes.
const PROTOTYPE: &str = "ecs.Prototype";

/// The world's next handles, which the merged values may name already. On drop, the handles that
/// weren't spawned are used up, so that no unrelated entity ever gets one. They are the stand-ins
/// for dangling handles, and all the rest if a key's `Hash` or `Eq` panics midway.
struct ReservedHandles<'w, S: Schema> {
    world: &'w mut World<S>,
    unused: usize,
}

impl<S: Schema> Drop for ReservedHandles<'_, S> {
    fn drop(&mut self) {
        let allocator = self.world.allocator_mut();
        allocator.reserve_many(self.unused).for_each(|entity| allocator.release(entity));
    }
}

impl<S: Schema> World<S> {
    /// Spawns a scene's entities with new handles, and links them as they were. It returns the new
    /// handle for each of the scene's. The scene's resources, events and outline play no part.
    ///
    /// Nothing that is merged can point at an unrelated entity of the world:
    ///
    /// - Each [`Entity`] within a component is remapped. One that isn't among the scene's entities
    ///   becomes [`Entity::PLACEHOLDER`]. If it would then equal another in the same value, key or
    ///   index, as in a map of dead entities, it becomes a dead handle of its own.
    /// - A link with an end that isn't among the scene's entities is left out.
    /// - A [`TimerId`](crate::TimerId) names no timer, since the timers stay behind.
    ///
    /// A [`Prototype`](crate::template::Prototype) that the world has already takes the place of
    /// the scene's, and keeps its own values and links.
    ///
    /// # Errors
    ///
    /// As for [`from_scene`](Self::from_scene), or [`Error::DuplicateKey`] for a key that the
    /// world has already. They name the scene's handles. The world is then unchanged.
    pub fn merge(&mut self, scene: &Scene<S>) -> Result<BTreeMap<Entity, Entity>, Error> {
        let merger = Merger::new(self, scene)?;
        let links = merger.links(self)?;
        let (bundles, dead) = merger.validated_bundles(self)?;

        let mut reserved = ReservedHandles { world: self, unused: bundles.len() + dead };
        for bundle in bundles {
            reserved.world.spawn_values(bundle)?;
            reserved.unused -= 1;
        }
        drop(reserved);
        for (relation, source, target) in links {
            self.add_link(relation, source, target)?;
        }
        Ok(scene.entities.iter().map(|(entity, _)| *entity).zip(merger.handles).collect())
    }
}

/// A relation's index and rules, a source and a target.
type PendingLink = ((usize, Linking), Entity, Entity);

/// Where a scene's entities are to go in a world.
struct Merger<'a, S> {
    scene: &'a Scene<S>,
    /// The position of each handle in the scene.
    positions: HashMap<Entity, u32>,
    /// The world's handle for each position.
    handles: Vec<Entity>,
    /// The entities to spawn, which are all but the prototypes that the world has.
    to_spawn: Vec<&'a (Entity, Record<S>)>,
}

impl<'a, S: Schema> Merger<'a, S> {
    fn new(world: &mut World<S>, scene: &'a Scene<S>) -> Result<Self, Error> {
        let count = scene.entities.len();
        let mut unused = world.allocator_mut().peek(count);
        let prototype = Catalogue::of::<S>()
            .get(MemberKind::Component, PROTOTYPE)
            .map(|entry| Member::at(entry.position));
        let mut merger = Self {
            scene,
            positions: HashMap::with_capacity(count),
            handles: Vec::with_capacity(count),
            to_spawn: Vec::with_capacity(count),
        };
        for (position, listed @ (entity, record)) in scene.entities.iter().enumerate() {
            if merger.positions.insert(*entity, position as u32).is_some() {
                let what = format_args!("it lists entity {entity} twice");
                return Err(SaveError::invalid(what).into());
            }
            let name = prototype.and_then(|prototype| record.get(prototype));
            let existing = name.map_or(Ok(None), |name| world.holder_of_key(name))?;
            merger.to_spawn.extend(existing.is_none().then_some(listed));
            merger.handles.extend(existing.or_else(|| unused.next()));
        }
        Ok(merger)
    }

    fn handle(&self, entity: Entity) -> Option<Entity> {
        self.positions.get(&entity).map(|&at| self.handles[at as usize])
    }

    /// The links to make, checked. None of the scene's entities has been spawned yet.
    fn links(&self, world: &World<S>) -> Result<Vec<PendingLink>, Error> {
        let (scene, storage, mut kept) = (self.scene, world.storage(), Vec::new());
        let node = |entity| self.positions.get(&entity).copied();
        for (relation, links) in scene.links_by_relation(&node, |_| Ok(()))? {
            let info = storage.store(relation).info();
            build_graph(info, &links, &|at| scene.entities[at as usize].0)?;
            let linking = info.role.linking().expect("it is a relation");
            // The links have no cycle, and searching for one at each link could take quadratic
            // time.
            let linking = Linking { acyclic: false, ..linking };
            let is_full = |target: Entity| {
                !linking.many_sources
                    && world.contains(target)
                    && !storage.links(relation).ring(End::Target, target.index()).is_empty()
            };
            for [source, target] in links.iter().map(|it| it.map(|at| self.handles[at as usize])) {
                // A prototype that the world has gains no target, and loses no source.
                if !world.contains(source) && !is_full(target) {
                    kept.push(((relation, linking), source, target));
                }
            }
        }
        Ok(kept)
    }

    /// A checked bundle for each entity to spawn, and how many further handles are reserved as
    /// stand-ins for dangling handles.
    fn validated_bundles(
        &self,
        world: &mut World<S>,
    ) -> Result<(Vec<DynamicBundle<S>>, usize), Error> {
        let (mut dangling, mut bundles) = (DanglingHandles::default(), Vec::new());
        for (_, record) in &self.to_spawn {
            let has_dangling = Cell::new(false);
            let bundle = self.decode(record, |_| {
                has_dangling.set(true);
                Entity::PLACEHOLDER
            });
            if has_dangling.get() {
                dangling.note(record, |entity| self.handle(entity).is_none());
            }
            bundles.push(bundle);
        }
        let apart = dangling.to_keep_apart(false);
        let bundles = if apart.is_empty() {
            bundles.into_iter().collect::<Result<_, _>>()?
        } else {
            drop(bundles);
            self.bundles_keeping_apart(world, &apart)?
        };
        match self.validate(world, &bundles) {
            Err(Error::DuplicateKey { .. }) if dangling.to_keep_apart(true) != apart => {
                let apart = dangling.to_keep_apart(true);
                let bundles = self.bundles_keeping_apart(world, &apart)?;
                self.validate(world, &bundles).map(|()| (bundles, apart.len()))
            }
            verdict => verdict.map(|()| (bundles, apart.len())),
        }
    }

    fn bundles_keeping_apart(
        &self,
        world: &mut World<S>,
        apart: &BTreeSet<Entity>,
    ) -> Result<Vec<DynamicBundle<S>>, SaveError> {
        let (allocator, taken) = (world.allocator_mut(), self.to_spawn.len());
        let dead = allocator.peek(taken + apart.len()).skip(taken);
        let dead: HashMap<_, _> = apart.iter().copied().zip(dead).collect();
        let stand_in = |handle| dead.get(&handle).copied().unwrap_or(Entity::PLACEHOLDER);
        self.to_spawn.iter().map(|(_, record)| self.decode(record, stand_in)).collect()
    }

    fn decode(
        &self,
        record: &Record<S>,
        stand_in: impl Fn(Entity) -> Entity,
    ) -> Result<DynamicBundle<S>, SaveError> {
        let remap = |entity| self.handle(entity).unwrap_or_else(|| stand_in(entity));
        disowning_timer_ids(|| record.decode(Some(&remap)))
    }

    fn validate(&self, world: &mut World<S>, bundles: &[DynamicBundle<S>]) -> Result<(), Error> {
        let mut claims = KeyClaims::default();
        bundles.iter().zip(&self.to_spawn).try_for_each(|(bundle, (entity, _))| {
            world.check_spawn(bundle, Some(*entity), &mut claims)
        })
    }
}

impl Allocator {
    /// The handles that [`reserve_many`](Self::reserve_many) would give, without reserving them.
    fn peek(&self, count: usize) -> Spawned {
        let free = self.free[self.free.len().saturating_sub(count)..].to_vec();
        Self { free, fresh: self.fresh }.reserve_many(count)
    }
}
