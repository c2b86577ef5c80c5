//! Making, cutting, reordering and following links.

use core::fmt;

use crate::collections::{End, Graph};
use crate::entity::{Entity, Slots};
use crate::error::Error;
use crate::raw::{
    Acyclic, HasRelation, LinkData, Relation, RelationRef, Schema, SingleTarget, World,
};

impl<S: Schema> World<S> {
    /// Links `source` to `target`. Where either can have only one link, this replaces it. If they
    /// are linked already, nothing changes. A new link of a relation with `data` has the default value.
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

    /// As [`link`](Self::link), with the link's data. If the two are linked already, this replaces
    /// the data, and the link keeps its position.
    ///
    /// # Errors
    ///
    /// As for `link`.
    #[inline]
    pub fn link_with<R: LinkData>(
        &mut self,
        source: Entity,
        target: Entity,
        value: R,
    ) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.add_link_with::<R>([source, target], value)
    }

    /// As [`link`](Self::link), and puts `source` at `position` among the target's
    /// [`sources`](Links::sources), or last if there aren't so many. If the two are linked already,
    /// the link only moves.
    ///
    /// It takes time in proportion to the position's distance from the front or the back.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Relation)] struct ChildOf;
    /// # #[derive(Schema)] #[schema(relations(ChildOf))] struct Game;
    /// # let mut world = World::<Game>::new();
    /// let [menu, play, quit] = [(); 3].map(|()| world.spawn(()));
    /// world.link::<ChildOf>(quit, menu)?;
    /// world.link_at::<ChildOf>(play, menu, 0)?;
    /// assert!(world.links::<ChildOf>().sources(menu).eq([play, quit]));
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `link`.
    pub fn link_at<R: Relation>(
        &mut self,
        source: Entity,
        target: Entity,
        position: usize,
    ) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.add_link_at((S::INDEX, R::LINKING), [source, target], Some(position))
    }

    /// Puts these first among the target's [`sources`](Links::sources), in this order. The other
    /// sources follow in the order that they had. An entity that is listed twice counts where it
    /// comes first.
    ///
    /// # Errors
    ///
    /// As for [`unlink`](Self::unlink), if one of them isn't linked to `target`. Then none moves.
    pub fn reorder_sources<R: Relation>(
        &mut self,
        target: Entity,
        sources: &[Entity],
    ) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        let mut links = sources.iter().map(|&source| [source, target]);
        links.clone().try_for_each(|ends| self.storage().find_link(S::INDEX, ends).map(drop))?;
        links.try_rfold((), |(), ends| self.place_link(S::INDEX, ends, (End::Target, 0)))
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
        Links::new(self.relation())
    }
}

/// The links of the relation `R`: a system's parameter, or from [`World::links`].
///
/// Each answer takes time in proportion to its length, and comes in the order in which the links
/// were made, unless they have been [reordered](World::reorder_sources). A dead entity has no links.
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
    relation: RelationRef<'a, R>,
}

impl<'a, R: Relation> Links<'a, R> {
    #[inline]
    pub(crate) fn new(relation: RelationRef<'a, R>) -> Self {
        Self { graph: relation.graph(), slots: relation.slots(), relation }
    }

    /// An entity's node in the graph. A dead entity gets `u32::MAX`, which has no links.
    #[inline]
    pub(crate) fn node(self, entity: Entity) -> u32 {
        self.slots.find(entity).map_or(u32::MAX, |at| at.index)
    }

    #[inline]
    pub(crate) fn id(self, source: Entity, target: Entity) -> Option<u32> {
        self.graph.find([self.node(source), self.node(target)])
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
        self.id(source, target).is_some()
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

impl<'a, R: LinkData> Links<'a, R> {
    /// The data of the link from `source` to `target`, if there is such a link.
    #[inline]
    pub fn get(self, source: Entity, target: Entity) -> Option<&'a R> {
        Some(self.relation.data_at(self.id(source, target)?))
    }

    /// The source, the target and the data of every link, in the order of the sources' indices and
    /// then of each source's targets. It takes time in proportion to the highest of those indices.
    pub fn iter(self) -> impl Iterator<Item = (Entity, Entity, &'a R)> + use<'a, R> {
        let ids = self.graph.source_nodes().flat_map(move |node| self.graph.ids(End::Source, node));
        ids.map(move |id| {
            let [source, target] = self.graph.ends_of(id).map(|node| self.slots.handle(node));
            (source, target, self.relation.data_at(id))
        })
    }
}

always_copy!(Links<'_, R>);

impl<R> fmt::Debug for Links<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Links").field("len", &self.graph.len()).finish()
    }
}
