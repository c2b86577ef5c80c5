//! Spawning an instance that is more than its root: the children, the prototypes and the links.

use alloc::vec::Vec;
use core::cell::Cell;

use super::compiled::{PrototypeLink, TreePlan};
use super::reference::reference_number;
use super::{InstanceOf, Template};
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{DynamicBundle, ErasedLink, KeyClaims, Relation, Remap, Schema, World, unpack};

/// An instance that is about to be spawned.
pub struct PendingTree<'a, S> {
    root: &'a Template<S>,
    plan: &'a TreePlan<S>,
    /// The handle of each node and then of each prototype, or the placeholder until that is known.
    handles: &'a [Cell<Entity>],
    lacks_prototype: bool,
    boxed: Option<BoxedValues<S>>,
}

struct BoxedValues<S> {
    /// The components of each node that is boxed.
    nodes: Vec<Option<DynamicBundle<S>>>,
    /// The data of each link that has any.
    links: Vec<Option<ErasedLink>>,
    /// The components of each prototype that the world lacks.
    prototypes: Vec<Option<DynamicBundle<S>>>,
}

/// Releases the reserved handles that are still unused when it is dropped, as after a panic.
struct UnusedHandles<'a, S: Schema> {
    world: &'a mut World<S>,
    reserved: &'a [Cell<Entity>],
}

impl<S: Schema> Drop for UnusedHandles<'_, S> {
    #[inline]
    fn drop(&mut self) {
        self.reserved.iter().for_each(|it| self.world.allocator_mut().release(it.get()));
    }
}

impl<'a, S: Schema> PendingTree<'a, S> {
    /// `handles` has a placeholder for each node and each prototype.
    #[inline]
    pub fn new(root: &'a Template<S>, plan: &'a TreePlan<S>, handles: &'a mut [Entity]) -> Self {
        let handles = Cell::from_mut(handles).as_slice_of_cells();
        Self { root, plan, handles, lacks_prototype: false, boxed: None }
    }

    #[inline]
    fn template(&self, node: usize) -> &'a Template<S> {
        self.plan.nodes[node].template.as_ref().unwrap_or(self.root)
    }

    /// The `nth` prototype's template, and how its instances are linked to it.
    #[inline(always)]
    fn prototype(&self, nth: usize) -> (&'a Template<S>, &'a PrototypeLink<S>) {
        let template = self.template(self.plan.prototypes[nth]);
        (template, template.0.prototype.as_ref().expect("the template is shared"))
    }

    #[inline]
    fn prototype_handle(&self, nth: usize) -> &'a Cell<Entity> {
        &self.handles[self.plan.nodes.len() + nth]
    }

    /// Turns the stand-ins in a node's values into the handles of this instance.
    #[inline]
    fn remap(&self, node: usize) -> impl Fn(Entity) -> Entity + use<'a, S> {
        let (targets, handles) = (&self.plan.nodes[node].references, self.handles);
        move |entity| {
            let Some(number) = reference_number(entity, targets.len()) else { return entity };
            targets[number].map_or(Entity::PLACEHOLDER, |target| handles[target].get())
        }
    }

    /// Finds the prototypes and the handles that values will name. It changes nothing in the world.
    #[inline]
    pub fn prepare(&mut self, world: &mut World<S>, reserved: Option<Entity>) -> Result<(), Error> {
        for nth in 0..self.plan.prototypes.len() {
            // The handle isn't cached, so no load or rollback can leave a stale one.
            let (template, link) = self.prototype(nth);
            match world.holder_of(link.key.member().index(), template.prototype_key(link)?) {
                Some(found) => self.prototype_handle(nth).set(found),
                None => self.lacks_prototype = true,
            }
        }
        if self.plan.has_references {
            let mut slots = self.handles[..self.plan.nodes.len()].iter();
            reserved.into_iter().zip(&mut slots).for_each(|(handle, slot)| slot.set(handle));
            world.allocator_mut().upcoming().zip(slots).for_each(|(handle, slot)| slot.set(handle));
        }
        if self.plan.has_boxed_values || self.lacks_prototype {
            self.boxed = Some(self.decode()?);
        }
        Ok(())
    }

    fn decode(&self) -> Result<BoxedValues<S>, Error> {
        let nodes = (0..self.plan.nodes.len()).map(|node| {
            let template = self.template(node);
            let decode = || template.own().decode(Some(&self.remap(node)));
            template.0.is_boxed.then(decode).transpose()
        });
        let links = self.plan.links.iter().map(|link| {
            link.data.as_ref().map(|data| data.to_link(&self.remap(link.ends[0]))).transpose()
        });
        let prototypes = (0..self.plan.prototypes.len()).map(|nth| {
            let decode = || {
                let (template, link) = self.prototype(nth);
                let mut record = template.shared().clone();
                record.insert(link.key.clone());
                record.decode(None)
            };
            (self.prototype_handle(nth).get() == Entity::PLACEHOLDER).then(decode).transpose()
        });
        Ok(BoxedValues {
            nodes: nodes.collect::<Result<_, _>>()?,
            links: links.collect::<Result<_, _>>()?,
            prototypes: prototypes.collect::<Result<_, _>>()?,
        })
    }

    /// The root's components, if they are boxed.
    #[inline]
    pub fn take_root(&mut self) -> Option<DynamicBundle<S>> {
        self.boxed.as_mut()?.nodes[0].take()
    }

    /// Whether the root must be checked before anything is spawned or reserved for the others.
    #[inline]
    pub fn needs_check(&self) -> bool {
        self.plan.has_keys || self.plan.has_references || self.lacks_prototype
    }

    /// Checks all but the root, which has made the claims.
    #[inline]
    pub fn check<'v>(
        &'v self,
        world: &mut World<S>,
        claims: KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        if self.plan.has_keys || self.lacks_prototype {
            self.check_keys(world, claims)
        } else {
            Ok(())
        }
    }

    fn check_keys<'v>(
        &'v self,
        world: &mut World<S>,
        claims: KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        let mut claims: KeyClaims<'_, S> = claims;
        let boxed = self.boxed.iter().flat_map(|it| it.nodes.iter().chain(&it.prototypes));
        boxed.flatten().try_for_each(|values| world.check_spawn(values, None, &mut claims))
    }

    /// Spawns the root with `root`, and then the rest. Observers' commands apply after all of it.
    #[inline]
    pub fn spawn(
        &mut self,
        world: &mut World<S>,
        mut reserved: Option<Entity>,
        root: impl FnOnce(&mut World<S>, Option<Entity>, Remap<'_>) -> Result<Entity, Error>,
    ) -> Result<Entity, Error> {
        world.observed(|world| {
            let mut unused = UnusedHandles { world, reserved: &[] };
            // The values name these handles, so an observer mustn't take one meanwhile.
            if self.plan.has_references {
                let allocator = unused.world.allocator_mut();
                reserved.get_or_insert_with(|| allocator.reserve());
                let children = &self.handles[1..self.plan.nodes.len()];
                children.iter().for_each(|child| child.set(allocator.reserve()));
                unused.reserved = children;
            }
            let entity = root(unused.world, reserved, Some(&(&self.remap(0) as _)))?;
            self.handles[0].set(entity);
            self.spawn_rest(&mut unused).map(|()| entity)
        })
    }

    #[inline]
    fn spawn_rest(&mut self, unused: &mut UnusedHandles<'_, S>) -> Result<(), Error> {
        let plan = self.plan;
        for node in 1..plan.nodes.len() {
            let (reserved, remap) =
                (unused.reserved.split_off_first().map(Cell::get), self.remap(node));
            let entity = match self.boxed.as_mut().and_then(|boxed| boxed.nodes[node].take()) {
                Some(values) => unused.world.spawn_values_as(reserved, values)?,
                None => {
                    let prefab = self.template(node).prefab()?;
                    unused.world.spawn_prefab(
                        reserved,
                        (prefab, Some(&(&remap as _))),
                        unpack(()),
                    )?
                }
            };
            self.handles[node].set(entity);
            self.link(unused.world, node - 1)?;
        }
        if !plan.prototypes.is_empty() {
            self.link_prototypes(unused.world)?;
        }
        (plan.nodes.len() - 1..plan.links.len()).try_for_each(|nth| self.link(unused.world, nth))
    }

    fn link_prototypes(&mut self, world: &mut World<S>) -> Result<(), Error> {
        for (planned, instance) in self.plan.nodes.iter().zip(self.handles) {
            let Some(nth) = planned.prototype else { continue };
            let ((_, link), prototype) = (self.prototype(nth), self.prototype_handle(nth));
            if let Some(values) = self.boxed.as_mut().and_then(|it| it.prototypes[nth].take()) {
                prototype.set(world.spawn_values(values)?);
            }
            world.add_link(
                (link.relation, InstanceOf::LINKING),
                instance.get(),
                prototype.get(),
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn link(&mut self, world: &mut World<S>, nth: usize) -> Result<(), Error> {
        let link = &self.plan.links[nth];
        let [source, target] = link.ends.map(|node| self.handles[node].get());
        match self.boxed.as_mut().and_then(|boxed| boxed.links[nth].take()) {
            Some(data) => world.add_erased_link(link.relation, [source, target], data),
            None => {
                world.add_checked_link(link.relation, [source, target]);
                Ok(())
            }
        }
    }
}
