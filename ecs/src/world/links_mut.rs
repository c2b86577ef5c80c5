//! Writing the data of links in place, from a world or a system.

use core::fmt;

use super::links::Links;
use crate::collections::End;
use crate::entity::Entity;
use crate::raw::{HasRelation, LinkData, RelationMut, Schema, World};

/// The links of the relation `R`, to write their data: a system's parameter, or from
/// [`World::links_mut`].
///
/// It borrows the data of every link, so a system with it takes its entities in order, and doesn't
/// run beside another that has [`Links`] of `R`.
///
/// ```
/// # use ecs::{LinksMut, prelude::*};
/// #[derive(Relation, Default)]
/// #[relation(data, many_to_many)]
/// struct Rope { length: f32 }
/// # #[derive(Schema)] #[schema(relations(Rope))] struct Game;
///
/// #[system]
/// fn winch(mut ropes: LinksMut<Rope>) {
///     for (_, _, rope) in ropes.iter_mut() {
///         rope.length -= 1.0;
///     }
/// }
///
/// let mut world = World::<Game>::new();
/// let (hook, crane) = (world.spawn(()), world.spawn(()));
/// world.link_with(hook, crane, Rope { length: 9.0 })?;
/// world.run::<winch>()?;
/// assert_eq!(world.links::<Rope>().get(hook, crane).unwrap().length, 8.0);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct LinksMut<'a, R>(RelationMut<'a, R>);

impl<S: Schema> World<S> {
    /// The links of a relation, to write their data.
    #[inline]
    pub fn links_mut<R: LinkData>(&mut self) -> LinksMut<'_, R>
    where
        S: HasRelation<R>,
    {
        LinksMut(self.relation_mut())
    }
}

impl<'a, R: LinkData> LinksMut<'a, R> {
    #[inline(always)]
    pub(crate) fn new(relation: RelationMut<'a, R>) -> Self {
        Self(relation)
    }
}

impl<R: LinkData> LinksMut<'_, R> {
    /// The same links, to read.
    #[inline]
    pub fn as_readonly(&self) -> Links<'_, R> {
        Links::new(self.0.as_ref())
    }

    /// The data of the link from `source` to `target`, if there is such a link.
    #[inline]
    pub fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut R> {
        let id = self.as_readonly().id(source, target)?;
        Some(self.0.data_at_mut(id))
    }

    /// Each of [`Links::targets`], with the data of its link.
    pub fn targets_mut(&mut self, source: Entity) -> impl Iterator<Item = (Entity, &mut R)> {
        let ring = (End::Source, self.as_readonly().node(source));
        self.0.values(Some(ring)).map(|([_, target], value)| (target, value))
    }

    /// Each of [`Links::sources`], with the data of its link.
    pub fn sources_mut(&mut self, target: Entity) -> impl Iterator<Item = (Entity, &mut R)> {
        let ring = (End::Target, self.as_readonly().node(target));
        self.0.values(Some(ring)).map(|([source, _], value)| (source, value))
    }

    /// As [`Links::iter`], for writing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, Entity, &mut R)> {
        self.0.values(None).map(|([source, target], value)| (source, target, value))
    }
}

impl<R: LinkData> fmt::Debug for LinksMut<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinksMut").field("len", &self.as_readonly().len()).finish()
    }
}
