//! Adding a scene's entities to a live world.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::draft::{Claims, Draft};
use super::load::build_graph;
use super::{SaveError, Scene};
use crate::entity::Entity;
use crate::error::Error;
use crate::schema::Schema;
use crate::world::World;

/// The world's next handles, which the merged values may name already. If a key's `Hash` or `Eq`
/// panics part of the way through, the rest are used up, so that they never become a stranger's.
struct Promised<'w, S: Schema> {
    world: &'w mut World<S>,
    unused: usize,
}

impl<S: Schema> Drop for Promised<'_, S> {
    fn drop(&mut self) {
        let allocator = self.world.core.storage.allocator.get_mut();
        allocator.reserve_many(self.unused).for_each(|entity| allocator.release(entity));
    }
}

impl<S: Schema> World<S> {
    /// Spawns a scene's entities with new handles, and links them as they were. It returns the new
    /// handle for each of the scene's. The scene's resources, events and outline play no part.
    ///
    /// Each [`Entity`] within a component is remapped. One that isn't among the scene's entities
    /// becomes [`Entity::PLACEHOLDER`], so that it can't point at a stranger.
    ///
    /// # Errors
    ///
    /// As for [`from_scene`](Self::from_scene), or [`Error::DuplicateKey`] for a key that the
    /// world has already. They name the scene's handles. The world is then unchanged.
    pub fn merge(&mut self, scene: &Scene<S>) -> Result<BTreeMap<Entity, Entity>, Error> {
        let handles: Vec<_> =
            self.core.storage.allocator.get_mut().peek(scene.entities.len()).collect();
        let mut positions = HashMap::new();
        for (position, (entity, _)) in scene.entities.iter().enumerate() {
            if positions.insert(*entity, position as u32).is_some() {
                return Err(
                    SaveError::invalid(format_args!("it lists entity {entity} twice")).into()
                );
            }
        }
        let links = scene.links_by_relation(&|entity| positions.get(&entity).copied())?;
        for (relation, links) in &links {
            build_graph(&self.core.storage, *relation, links, &|at| scene.entities[at as usize].0)?;
        }

        let remap =
            |entity| positions.get(&entity).map_or(Entity::PLACEHOLDER, |&at| handles[at as usize]);
        let drafts = scene.entities.iter().map(|(_, record)| Draft::new(record, Some(&remap)));
        let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        let mut claims = Claims::new();
        for (draft, (entity, _)) in drafts.iter().zip(&scene.entities) {
            draft.admit_among(self, None, Some(*entity), Some(&mut claims))?;
        }
        drop(claims);

        let mut promised = Promised { world: self, unused: drafts.len() };
        for draft in drafts {
            draft.spawn(promised.world)?;
            promised.unused -= 1;
        }
        drop(promised);
        let storage = &mut self.core.storage;
        for (relation, links) in links {
            let linking = storage.stores[relation].info.role.linking().expect("it is a relation");
            // They have no cycle, and searching for one at each link could take quadratic time.
            let linking = crate::storage::Linking { acyclic: false, ..linking };
            for [source, target] in
                links.into_iter().map(|ends| ends.map(|at| handles[at as usize]))
            {
                storage.link((relation, linking), source, target)?;
            }
        }
        Ok(scene.entities.iter().map(|(entity, _)| *entity).zip(handles).collect())
    }
}
