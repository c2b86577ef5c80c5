//! Adding a scene's entities to a live world.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cell::Cell;

use hashbrown::HashMap;

use super::catalogue::Catalogue;
use super::dangling::DanglingHandles;
use super::events::disowning_timer_ids;
use super::links::build_graph;
use super::{Member, MemberKind, Record, SaveError, Scene, Value};
use crate::collections::End;
use crate::encoding::Guard;
use crate::entity::{Allocator, Entity, Spawned};
use crate::error::Error;
use crate::meta::Linking;
use crate::raw::{DynamicBundle, ErasedLink, KeyClaims, Schema, World};

/// The stable name of the component `template::Prototype`. Saves store it, so it never changes.
const PROTOTYPE: &str = "ecs.Prototype";

/// The handles that the merged values may name already. They are reserved together, since an
/// observer may spawn meanwhile. On drop, the handles that weren't spawned are used up, so that no
/// unrelated entity ever gets one. They are the stand-ins for dangling handles, and all the rest if
/// an observer, or a key's `Hash` or `Eq`, panics midway.
struct ReservedHandles<'w, S: Schema> {
    world: &'w mut World<S>,
    unused: Spawned,
}

impl<S: Schema> Drop for ReservedHandles<'_, S> {
    fn drop(&mut self) {
        let allocator = self.world.allocator_mut();
        self.unused.by_ref().for_each(|entity| allocator.release(entity));
    }
}

impl<S: Schema> World<S> {
    /// Spawns a scene's entities with new handles, and links them as they were. It returns the new
    /// handle for each of the scene's. The scene's resources, events and time play no part.
    ///
    /// Nothing that is merged can point at an unrelated entity of the world:
    ///
    /// - Each [`Entity`] within a component or a link's data is remapped. One that isn't among the scene's entities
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
        let (bundles, dead) = merger.validated_bundles(self, &links)?;
        let decode = |link: &PendingLink<'_, S>| {
            link.2.map(|value| merger.decode_link(value, &dead)).transpose()
        };
        let values = links.iter().map(decode).collect::<Result<Vec<_>, _>>()?;

        self.observed(|world| {
            let unused = world.allocator_mut().reserve_many(bundles.len() + dead.len());
            let mut reserved = ReservedHandles { world, unused };
            for bundle in bundles {
                reserved.world.spawn_values_as(reserved.unused.next(), bundle)?;
            }
            drop(reserved);
            for ((relation, [source, target], _), value) in links.into_iter().zip(values) {
                match value {
                    Some(value) => world.add_erased_link(relation, [source, target], value)?,
                    None => world.add_link(relation, source, target)?,
                }
            }
            merger.order_targets(world);
            Ok::<_, Error>(())
        })?;
        Ok(scene.entities.iter().map(|(entity, _)| *entity).zip(merger.handles).collect())
    }
}

/// A relation's index and rules, a source and a target, and the link's value.
type PendingLink<'a, S> = ((usize, Linking), [Entity; 2], Option<&'a Value<S>>);

/// The dead handle that takes the place of each dangling handle which must stay apart from the rest.
type StandIns = HashMap<Entity, Entity>;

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
    fn links(&self, world: &World<S>) -> Result<Vec<PendingLink<'a, S>>, Error> {
        let (scene, storage, mut kept) = (self.scene, world.storage(), Vec::new());
        let node = |entity| self.positions.get(&entity).copied();
        for (relation, (links, values)) in scene.links_by_relation(&node, |_| Ok(()))? {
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
            for (ends, value) in links.iter().zip(values) {
                let [source, target] = ends.map(|at| self.handles[at as usize]);
                // A prototype that the world has gains no target, and loses no source.
                if !world.contains(source) && !is_full(target) {
                    kept.push(((relation, linking), [source, target], value));
                }
            }
        }
        Ok(kept)
    }

    /// Gives each new source its targets in their order, where making the links in turn doesn't.
    fn order_targets(&self, world: &mut World<S>) {
        let mut by_index = None;
        for notes in
            self.scene.outline.notes.iter().filter(|notes| notes.kind == MemberKind::Relation)
        {
            let Some(entry) = Catalogue::of::<S>().get(notes.kind, &notes.name) else { continue };
            for [source, target] in notes.moved_links() {
                let indices = self.to_spawn.iter().map(|(entity, _)| (entity.index(), *entity));
                let by_index = by_index.get_or_insert_with(|| HashMap::<_, _>::from_iter(indices));
                let handle = |index| self.handle(*by_index.get(&index)?);
                if let Some(ends) = handle(source).zip(handle(target)) {
                    // An edit may have taken the link out of the scene.
                    let _ = world.place_link(entry.index, ends.into(), (End::Source, usize::MAX));
                }
            }
        }
    }

    /// A checked bundle for each entity to spawn, and the further handles that must be reserved.
    fn validated_bundles(
        &self,
        world: &mut World<S>,
        links: &[PendingLink<'_, S>],
    ) -> Result<(Vec<DynamicBundle<S>>, StandIns), Error> {
        let (mut dangling, mut bundles) = (DanglingHandles::default(), Vec::new());
        let is_dangling = |entity| self.handle(entity).is_none();
        for (_, record) in &self.to_spawn {
            let has_dangling = Cell::new(false);
            let bundle = self.decode(record, |_| {
                has_dangling.set(true);
                Entity::PLACEHOLDER
            });
            if has_dangling.get() {
                record.iter().for_each(|(value, _)| dangling.note(value, is_dangling));
            }
            bundles.push(bundle);
        }
        links.iter().filter_map(|link| link.2).for_each(|value| dangling.note(value, is_dangling));
        let apart = dangling.to_keep_apart(false);
        let (bundles, dead) = if apart.is_empty() {
            (bundles.into_iter().collect::<Result<_, _>>()?, StandIns::new())
        } else {
            drop(bundles);
            self.bundles_keeping_apart(world, &apart)?
        };
        match self.validate(world, &bundles) {
            Err(Error::DuplicateKey { .. }) if dangling.to_keep_apart(true) != apart => {
                let (bundles, dead) =
                    self.bundles_keeping_apart(world, &dangling.to_keep_apart(true))?;
                self.validate(world, &bundles).map(|()| (bundles, dead))
            }
            verdict => verdict.map(|()| (bundles, dead)),
        }
    }

    fn bundles_keeping_apart(
        &self,
        world: &mut World<S>,
        apart: &BTreeSet<Entity>,
    ) -> Result<(Vec<DynamicBundle<S>>, StandIns), SaveError> {
        let (allocator, taken) = (world.allocator_mut(), self.to_spawn.len());
        let dead = allocator.peek(taken + apart.len()).skip(taken);
        let dead: StandIns = apart.iter().copied().zip(dead).collect();
        let bundles =
            self.to_spawn.iter().map(|(_, record)| self.decode(record, |it| stand_in(&dead, it)));
        Ok((bundles.collect::<Result<_, _>>()?, dead))
    }

    fn decode(
        &self,
        record: &Record<S>,
        stand_in: impl Fn(Entity) -> Entity,
    ) -> Result<DynamicBundle<S>, SaveError> {
        let remap = |entity| self.handle(entity).unwrap_or_else(|| stand_in(entity));
        disowning_timer_ids(|| record.decode(Some(&remap)))
    }

    fn decode_link(&self, value: &Value<S>, dead: &StandIns) -> Result<ErasedLink, SaveError> {
        let remap = |entity| self.handle(entity).unwrap_or_else(|| stand_in(dead, entity));
        let codec = value.member().entry.link.expect("only a relation with data has values");
        let guard = Guard::new(value.as_bytes().len()).remapping(&remap);
        disowning_timer_ids(|| value.read(&guard, codec.decode_one))
    }

    fn validate(&self, world: &mut World<S>, bundles: &[DynamicBundle<S>]) -> Result<(), Error> {
        let mut claims = KeyClaims::default();
        bundles.iter().zip(&self.to_spawn).try_for_each(|(bundle, (entity, _))| {
            world.check_spawn(bundle, Some(*entity), &mut claims)
        })
    }
}

fn stand_in(dead: &StandIns, dangling: Entity) -> Entity {
    dead.get(&dangling).copied().unwrap_or(Entity::PLACEHOLDER)
}

impl Allocator {
    /// The handles that [`reserve_many`](Self::reserve_many) would give, without reserving them.
    fn peek(&self, count: usize) -> Spawned {
        let free = self.free[self.free.len().saturating_sub(count)..].to_vec();
        Self { free, fresh: self.fresh }.reserve_many(count)
    }
}
