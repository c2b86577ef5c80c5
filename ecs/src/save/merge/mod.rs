//! Adding a scene's entities to a live world. All that can fail comes before any change.

mod bundles;
mod dangling;
mod handles;
mod links;
mod timers;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use self::bundles::validated_bundles;
use self::handles::{HandleMap, outside_handles};
use self::links::{order_links, pending_links};
use self::timers::PendingTimers;
use super::Scene;
use super::timer_ids::replacing_timer_ids;
use crate::entity::{Entity, Spawned};
use crate::error::Error;
use crate::raw::{Schema, World};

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
    /// A [partial scene](Self::to_partial_scene) does bring its timers: for one of those, this is
    /// [`merge_with`](Self::merge_with) and `|_| None`.
    ///
    /// # Errors
    ///
    /// As for [`from_scene`](Self::from_scene), or [`Error::DuplicateKey`] for a key that the
    /// world has already. They name the scene's handles. The world is then unchanged.
    pub fn merge(&mut self, scene: &Scene<S>) -> Result<BTreeMap<Entity, Entity>, Error> {
        if scene.boundary.is_some() {
            return self.merge_with(scene, |_| None);
        }
        let handles = HandleMap::new(self, scene)?;
        self.merge_as(scene, &handles, &PendingTimers::NONE)
    }

    /// As [`merge`](Self::merge), with the timers that the scene's entities own, and with their
    /// handles and links to the entities that stayed when the [scene was made](Self::to_partial_scene).
    ///
    /// `outside` is called once with the old handle of each entity that stayed, and returns its handle
    /// in this world. Pass `Some` to keep them all, if this is the world that the scene came from, or
    /// a load of that world. If the answer is `None` or a dead handle, the entity's links are left
    /// out, and its handle becomes a dead one as in `merge`. So does a handle that was dead at the save.
    ///
    /// - A link to or from an entity that stayed has its data, and its old position among that
    ///   entity's links. It is left out if it would replace a link that the entity has now.
    /// - A timer goes on with the ticks or the time that it had left. It has a new
    ///   [`TimerId`](crate::TimerId), which takes the place of the old one in the merged values.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, serde::Serialize, serde::Deserialize)]
    /// struct Foe(Entity);
    /// # #[derive(Schema)] #[schema(components(Foe))] struct Game;
    /// # let (mut old_world, mut world) = (World::<Game>::new(), World::<Game>::new());
    /// # world.spawn(());
    /// let old_player = old_world.spawn(());
    /// let orc = old_world.spawn(Foe(old_player));
    /// let part = old_world.to_partial_scene([orc])?;
    ///
    /// let player = world.spawn(());
    /// let new = world.merge_with(&part, |old| (old == old_player).then_some(player))?;
    /// assert_eq!(world.get::<Foe>(new[&orc]).unwrap().0, player);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `merge`; [`Error::Cycle`] if the links would close one through the world's; or
    /// [`Error::EventsFull`] if the timers don't fit. The world is then unchanged.
    pub fn merge_with(
        &mut self,
        scene: &Scene<S>,
        mut outside: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let mut handles = HandleMap::new(self, scene)?;
        handles.add_outside(self, outside_handles(scene), &mut outside);
        let timers = PendingTimers::new(self, scene, &handles)?;
        self.merge_as(scene, &handles, &timers)
    }

    fn merge_as(
        &mut self,
        scene: &Scene<S>,
        handles: &HandleMap<'_, S>,
        timers: &PendingTimers<'_, S>,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let links = pending_links(self, scene, handles)?;
        let (bundles, dead, values, timers) = replacing_timer_ids(timers.new_ids(), || {
            let others = links.iter().filter_map(|link| link.value).chain(timers.events());
            let (bundles, dead) = validated_bundles(self, handles, others)?;
            let remap = |entity| handles.remap(entity, &dead);
            let values = links.iter().map(|link| link.decode(&remap));
            let (values, timers) = (values.collect::<Result<Vec<_>, _>>()?, timers.decode(&remap)?);
            Ok::<_, Error>((bundles, dead.len(), values, timers))
        })?;

        self.observed(|world| {
            let unused = world.allocator_mut().reserve_many(bundles.len() + dead);
            let mut reserved = ReservedHandles { world, unused };
            // The merged values name the timers' new ids, so these come before any that an observer sets.
            timers.set(reserved.world);
            for bundle in bundles {
                reserved.world.spawn_values_as(reserved.unused.next(), bundle)?;
            }
            drop(reserved);
            links.iter().zip(values).try_for_each(|(link, value)| link.make(world, value))?;
            order_links(world, scene, handles, &links);
            Ok::<_, Error>(())
        })?;
        Ok(handles.merged())
    }
}
