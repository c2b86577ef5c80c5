//! Making, cutting and following links.

use core::fmt;
use core::marker::PhantomData;

use crate::collections::{End, Graph};
use crate::entity::{Entity, Slots};
use crate::error::Error;
use crate::raw::{Acyclic, HasRelation, Relation, Schema, SingleTarget, Storage, World};

impl<S: Schema> World<S> {
    /// Links `source` to `target`. Where either can have only one link, this replaces it. If they
    /// are linked already, nothing changes.
    ///
    /// # Errors
    ///
    /// [`Error::DeadLink`] or [`Error::Cycle`].
    #[inline]
    pub fn link<R: Relation>(&mut self, source: Entity, target: Entity) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.add_link((S::INDEX, R::LINKING), source, target)
    }

    /// Cuts one link. That despawns nothing, even with `cascade`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`] for the source, or [`Error::NotLinked`].
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.cut_links(S::INDEX, source, Some(target))
    }

    /// Cuts whatever links lead from `source`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    pub fn unlink_all<R: Relation>(&mut self, source: Entity) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.cut_links(S::INDEX, source, None)
    }

    /// The links of a relation, to read.
    #[inline]
    pub fn links<R: Relation>(&self) -> Links<'_, R>
    where
        S: HasRelation<R>,
    {
        Links::new(self.storage(), S::INDEX)
    }
}

/// The links of the relation `R`: a system's parameter, or from [`World::links`].
///
/// Each answer takes time in proportion to its length, and comes in the order in which the links
/// were made. A dead entity has no links.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Relation)]
/// #[relation(acyclic, cascade)]
/// struct ChildOf;
/// # #[derive(Schema)] #[schema(relations(ChildOf))] struct Game;
/// # let mut world = World::<Game>::new();
///
/// let (tank, turret) = (world.spawn(()), world.spawn(()));
/// world.link::<ChildOf>(turret, tank)?;
/// assert_eq!(world.links::<ChildOf>().target(turret), Some(tank));
/// assert!(world.links::<ChildOf>().sources(tank).eq([turret]));
/// world.despawn(tank)?;
/// assert!(!world.contains(turret));
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Links<'a, R> {
    pub(crate) graph: &'a Graph,
    pub(crate) slots: &'a Slots,
    relation: PhantomData<fn() -> R>,
}

impl<'a, R: Relation> Links<'a, R> {
    #[inline]
    pub(crate) fn new(storage: &'a Storage, relation: usize) -> Self {
        Self { graph: storage.links(relation), slots: storage.slots(), relation: PhantomData }
    }

    /// An entity's node in the graph. A dead entity gets `u32::MAX`, which has no links.
    #[inline]
    fn node(self, entity: Entity) -> u32 {
        self.slots.find(entity).map_or(u32::MAX, |at| at.index)
    }

    /// What `source` is linked to: its parent, in a hierarchy.
    #[inline]
    pub fn target(self, source: Entity) -> Option<Entity>
    where
        R: SingleTarget,
    {
        self.targets(source).next()
    }

    /// All that `source` is linked to.
    #[inline]
    pub fn targets(
        self,
        source: Entity,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone + use<'a, R> {
        self.graph.across(End::Source, self.node(source)).map(move |node| self.slots.handle(node))
    }

    /// All that are linked to `target`: its children, in a hierarchy.
    #[inline]
    pub fn sources(
        self,
        target: Entity,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone + use<'a, R> {
        self.graph.across(End::Target, self.node(target)).map(move |node| self.slots.handle(node))
    }

    /// Whether `source` is linked to `target`, in constant time.
    pub fn contains(self, source: Entity, target: Entity) -> bool {
        self.graph.contains(self.node(source), self.node(target))
    }

    /// An entity's target, that one's target and so on, each once.
    pub fn ancestors(self, entity: Entity) -> impl Iterator<Item = Entity> + use<'a, R>
    where
        R: Acyclic,
    {
        self.graph.walk(End::Source, self.node(entity)).map(move |node| self.slots.handle(node))
    }

    /// An entity's sources, their sources and so on, each once and depth first. In a tree, each
    /// comes after its parent.
    pub fn descendants(self, entity: Entity) -> impl Iterator<Item = Entity> + use<'a, R>
    where
        R: Acyclic,
    {
        self.graph.walk(End::Target, self.node(entity)).map(move |node| self.slots.handle(node))
    }

    /// The number of links.
    pub fn len(self) -> usize {
        self.graph.len()
    }

    /// Whether there are no links.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

always_copy!(Links<'_, R>);

impl<R> fmt::Debug for Links<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Links").field("len", &self.graph.len()).finish()
    }
}
