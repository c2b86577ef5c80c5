//! The handle that each of a scene's handles becomes in a world.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::entity::{Allocator, Entity, Spawned};
use crate::error::Error;
use crate::raw::{Schema, World};
use crate::save::{Member, Record, SaveError, Scene};

/// The dead handle that takes the place of each dangling handle which must stay apart from the rest.
pub type StandIns = HashMap<Entity, Entity>;

/// What a scene's handle names.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// One of the scene's entities, which the merge spawns.
    Spawned,
    /// One of the scene's entities, which is a prototype that the world has already.
    Prototype,
    /// An entity that stayed, and that the caller has mapped.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Mapping {
    pub old: Entity,
    pub new: Entity,
    pub origin: Origin,
}

/// Where a scene's entities are to go in a world. Nothing is reserved yet.
pub struct HandleMap<'a, S> {
    /// The scene's entities in order, and then the outside ones.
    pub mappings: Vec<Mapping>,
    /// The position of each old handle in `mappings`.
    positions: HashMap<Entity, u32>,
    /// The entities to spawn, which are all but the prototypes that the world has.
    pub to_spawn: Vec<&'a (Entity, Record<S>)>,
    /// The prototypes that a partial scene lists only for the sake of their instances.
    unchosen: HashSet<Entity>,
}

impl<'a, S: Schema> HandleMap<'a, S> {
    pub fn new(world: &mut World<S>, scene: &'a Scene<S>) -> Result<Self, Error> {
        let (count, prototype) = (scene.entities.len(), Member::prototype());
        let mut unused = world.allocator_mut().peek(count);
        let mut map = Self {
            mappings: Vec::with_capacity(count),
            positions: HashMap::with_capacity(count),
            to_spawn: Vec::with_capacity(count),
            unchosen: HashSet::new(),
        };
        for (position, listed @ &(old, ref record)) in (0..).zip(&scene.entities) {
            if map.positions.insert(old, position).is_some() {
                return Err(SaveError::invalid(format_args!("it lists entity {old} twice")).into());
            }
            let name = prototype.and_then(|prototype| record.get(prototype));
            let (new, origin) = match name.map_or(Ok(None), |name| world.holder_of_key(name))? {
                Some(existing) => (existing, Origin::Prototype),
                None => {
                    map.to_spawn.push(listed);
                    (unused.next().expect("there is one for each entity"), Origin::Spawned)
                }
            };
            map.mappings.push(Mapping { old, new, origin });
        }
        let outside = scene.boundary.iter().flat_map(|boundary| &boundary.outside);
        map.unchosen.extend(outside.filter(|entity| map.positions.contains_key(*entity)));
        Ok(map)
    }

    /// Asks the caller about each of these handles that isn't one of the scene's entities. An answer
    /// that is dead is ignored, since it may be a handle that the world is yet to give out.
    pub fn add_outside(
        &mut self,
        world: &World<S>,
        outside: BTreeSet<Entity>,
        ask: &mut dyn FnMut(Entity) -> Option<Entity>,
    ) {
        for old in outside {
            if old != Entity::PLACEHOLDER
                && !self.positions.contains_key(&old)
                && let Some(new) = ask(old).filter(|&new| world.is_in_use(new))
            {
                self.positions.insert(old, self.mappings.len() as u32);
                self.mappings.push(Mapping { old, new, origin: Origin::Outside });
            }
        }
    }

    pub fn position(&self, old: Entity) -> Option<u32> {
        self.positions.get(&old).copied()
    }

    pub fn get(&self, old: Entity) -> Option<Mapping> {
        self.position(old).map(|at| self.mappings[at as usize])
    }

    /// The handle that takes the place of `old` within a value.
    pub fn remap(&self, old: Entity, dead: &StandIns) -> Entity {
        let new = self.get(old).map(|mapping| mapping.new);
        new.or_else(|| dead.get(&old).copied()).unwrap_or(Entity::PLACEHOLDER)
    }

    /// The new handle of each entity that was saved for its own sake.
    pub fn merged(&self) -> BTreeMap<Entity, Entity> {
        let is_own =
            |it: &&Mapping| it.origin != Origin::Outside && !self.unchosen.contains(&it.old);
        self.mappings.iter().filter(is_own).map(|it| (it.old, it.new)).collect()
    }
}

/// The handles in a scene that may name entities which stayed. A partial scene lists them. In any
/// other, they are the handles whose indices the scene has neither in use nor free.
pub fn outside_handles<S>(scene: &Scene<S>) -> BTreeSet<Entity> {
    if let Some(boundary) = &scene.boundary {
        return boundary.outside.iter().copied().collect();
    }
    let known = scene.entities.iter().map(|(entity, _)| entity).chain(&scene.outline.free);
    let known = HashSet::<_>::from_iter(known.map(|entity| entity.index()));
    let mut handles = scene.named_handles();
    handles.retain(|entity| !known.contains(&entity.index()));
    handles
}

impl Allocator {
    /// The handles that [`reserve_many`](Self::reserve_many) would give, without reserving them.
    pub(super) fn peek(&self, count: usize) -> Spawned {
        let free = self.free[self.free.len().saturating_sub(count)..].to_vec();
        Self { free, fresh: self.fresh }.reserve_many(count)
    }
}
