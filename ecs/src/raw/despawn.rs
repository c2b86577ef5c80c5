//! Despawning entities of a world, after the observers of all that goes with them have run.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::observer::{Observer, Occurrence, observes};
use super::observers::listed;
use super::schema::Schema;
use super::storage::Storage;
use super::world::World;
use crate::collections::End;
use crate::entity::{Entity, Location};
use crate::meta::Moment;

impl<S: Schema> World<S> {
    /// Whether any observer may run when an entity is despawned.
    const OBSERVES_DESPAWNS: bool = observes(S::OBSERVERS, &[Moment::Remove, Moment::Unlink], None);

    /// `false` proves that no observer runs when an entity of this table is despawned.
    #[inline]
    pub(crate) fn may_observe_despawn(&self, table: usize) -> bool {
        let storage = &self.core.storage;
        let has_column = |(_, it): (_, &Observer)| {
            it.moment == Moment::Remove
                && !storage.stores[it.member].info.sparse
                && !storage.stores[it.member].column(table).is_null()
        };
        Self::OBSERVES_DESPAWNS
            && (storage.tables()[table].sparse_hints != 0 || listed::<S>().any(has_column))
    }

    /// Despawns an entity, and says whether it was alive.
    #[inline]
    pub(crate) fn despawn_if_alive(&mut self, entity: Entity) -> bool {
        if const { Self::OBSERVES_DESPAWNS }
            && let Some(at) = self.core.storage.slots.find(entity)
            && self.may_observe_despawn(at.table)
        {
            return self.observed(|world| {
                match world.core.storage.is_linked(at) {
                    true => world.before_despawn(&world.core.storage.with_cascade([entity])),
                    false => world.before_lone_despawn(entity),
                }
                world.core.storage.despawn(entity)
            });
        }
        self.core.storage.despawn(entity)
    }

    /// Despawns every entity. Their handles stay dead, and the resources stay as they are. Observers
    /// run as for a despawn of all the entities at once.
    pub fn clear(&mut self) {
        self.observed(|world| {
            if const { Self::OBSERVES_DESPAWNS } {
                let all = Vec::from_iter(world.view::<Entity>());
                world.before_despawn(&all);
            }
            world.core.storage.clear();
        });
    }

    /// Runs the observers of distinct live entities that are about to go together: for each in turn,
    /// those of its links, and then those of its components.
    pub(crate) fn before_despawn(&mut self, entities: &[Entity]) {
        if const { !Self::OBSERVES_DESPAWNS } {
            return;
        }
        let mut relations = Vec::from_iter(
            listed::<S>().filter(|(_, it)| it.moment == Moment::Unlink).map(|(_, it)| it.member),
        );
        relations.sort_unstable();
        relations.dedup();
        // A link between two of the entities is met at both ends, and counts at the first.
        let (mut visited, mut links) = (HashSet::new(), Vec::new());
        for &entity in entities {
            let index = entity.index();
            for &relation in &relations {
                let graph = self.core.storage.links(relation);
                let is_new = |other: &u32| !visited.contains(other);
                links.extend(
                    graph.across(End::Source, index).filter(is_new).map(|target| [index, target]),
                );
                let sources = graph.across(End::Target, index).filter(is_new);
                links.extend(
                    sources.filter(|&source| source != index).map(|source| [source, index]),
                );
                links
                    .drain(..)
                    .for_each(|ends| self.notify_link(Moment::Unlink, relation, ends, true));
            }
            if entities.len() > 1 && !relations.is_empty() {
                visited.insert(index);
            }
            self.before_lone_despawn(entity);
        }
    }

    /// Runs the observers of the components of an entity that is about to go.
    fn before_lone_despawn(&mut self, entity: Entity) {
        let occurrence = Occurrence { is_despawn: true, ..Occurrence::of(entity) };
        self.notify_at(Moment::Remove, occurrence, |storage, at, component| {
            storage.has(component, at)
        });
    }

    /// Runs the observers of some entities that are about to go, and lets `empty` take what it wants of
    /// them before they are despawned. The entities are distinct and alive, and include their cascades.
    pub(crate) fn despawn_after<R>(
        &mut self,
        entities: &[Entity],
        empty: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.observed(|world| {
            world.before_despawn(entities);
            let doomed = DespawnOnDrop { world, entities };
            let result = empty(doomed.world);
            // A value that is already being returned would leak if a component's `Drop` panicked.
            drop(doomed);
            result
        })
    }
}

/// Despawns entities even after a panic, which may have left some of them with no components.
struct DespawnOnDrop<'a, S: Schema> {
    world: &'a mut World<S>,
    entities: &'a [Entity],
}

impl<S: Schema> Drop for DespawnOnDrop<'_, S> {
    fn drop(&mut self) {
        for &entity in self.entities {
            self.world.core.storage.despawn(entity);
        }
    }
}

impl Storage {
    /// Whether an entity is at either end of any link.
    fn is_linked(&self, at: Location) -> bool {
        self.tables()[at.table].sparse_hints != 0
            && self.sparse.iter().filter_map(|&member| self.stores[member].links()).any(|graph| {
                [End::Source, End::Target].iter().any(|&end| !graph.ring(end, at.index).is_empty())
            })
    }

    /// These live entities and all that a despawn would take with them, each once, level by level.
    pub(crate) fn with_cascade(&self, roots: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
        let cascades = |&&member: &&usize| {
            self.stores[member].info.role.linking().is_some_and(|it| it.cascade)
        };
        let mut seen = HashSet::new();
        let mut found = Vec::from_iter(roots.into_iter().filter(|root| seen.insert(root.index())));
        let mut next = 0;
        while let Some(&entity) = found.get(next) {
            next += 1;
            for &relation in self.sparse.iter().filter(cascades) {
                let sources = self.links(relation).across(End::Target, entity.index());
                found.extend(
                    sources
                        .filter(|&source| seen.insert(source))
                        .map(|source| self.slots.handle(source)),
                );
            }
        }
        found
    }
}
