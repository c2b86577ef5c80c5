//! Making and cutting links. The numbers are the invariants in `storage.rs`.

use super::schema::Schema;
use super::storage::Storage;
use super::store::Store;
use super::world::World;
use crate::collections::{End, Graph};
use crate::entity::{Entity, Location, Slots};
use crate::error::Error;
use crate::meta::Linking;

impl<S: Schema> World<S> {
    /// Links two entities. Where an end can have only one link, the new link replaces the old.
    #[inline]
    pub(crate) fn add_link(
        &mut self,
        (relation, linking): (usize, Linking),
        source: Entity,
        target: Entity,
    ) -> Result<(), Error> {
        let Some([from, to]) = self.storage().check_link((relation, linking), source, target)?
        else {
            return Ok(());
        };
        self.observed(|world| {
            if !linking.many_targets {
                world.cut_first(relation, End::Source, from.index);
            }
            if !linking.many_sources {
                world.cut_first(relation, End::Target, to.index);
            }
            let storage = &mut world.core.storage;
            storage.links_mut(relation).insert(from.index, to.index);
            for table in [from.table, to.table] {
                storage.tables.list[table].sparse_hints |= storage.stores[relation].sparse_hint;
            }
            world.after_link(relation, from.index, to.index);
        });
        Ok(())
    }

    /// Cuts the link to `target`, or else all the links of the source.
    #[inline]
    pub(crate) fn cut_links(
        &mut self,
        relation: usize,
        source: Entity,
        target: Option<Entity>,
    ) -> Result<(), Error> {
        let storage = self.storage();
        let from =
            storage.slots.find(source).ok_or_else(|| storage.no_such_entity(source, relation))?;
        let Some(target) = target else {
            self.observed(|world| while world.cut_first(relation, End::Source, from.index) {});
            return Ok(());
        };
        let to = storage.slots.find(target);
        let Some(to) = to.filter(|to| storage.links(relation).contains(from.index, to.index))
        else {
            return Err(Error::NotLinked { relation: storage.name_of(relation), source, target });
        };
        self.observed(|world| {
            world.before_unlink(relation, from.index, to.index);
            world.core.storage.links_mut(relation).remove(from.index, to.index);
        });
        Ok(())
    }

    /// Cuts the first link that has `node` at this end, and says whether there was one.
    #[inline(always)]
    fn cut_first(&mut self, relation: usize, end: End, node: u32) -> bool {
        let Some(other) = self.storage().links(relation).across(end, node).next() else {
            return false;
        };
        let [source, target] = if end == End::Source { [node, other] } else { [other, node] };
        self.before_unlink(relation, source, target);
        self.core.storage.links_mut(relation).pop(end, node).is_some()
    }
}

impl Storage {
    #[inline]
    pub(crate) fn links(&self, relation: usize) -> &Graph {
        self.stores[relation].links.as_ref().expect("it is a relation")
    }

    #[inline]
    fn links_mut(&mut self, relation: usize) -> &mut Graph {
        self.stores[relation].links.as_mut().expect("it is a relation")
    }

    /// The ends of a link that can be made, or `None` if it exists already.
    #[inline]
    fn check_link(
        &self,
        (relation, linking): (usize, Linking),
        source: Entity,
        target: Entity,
    ) -> Result<Option<[Location; 2]>, Error> {
        let (Some(from), Some(to)) = (self.slots.find(source), self.slots.find(target)) else {
            let dead = if self.slots.find(source).is_none() { source } else { target };
            return Err(Error::DeadLink { relation: self.name_of(relation), source, target, dead });
        };
        let links = self.links(relation);
        if links.contains(from.index, to.index) {
            return Ok(None);
        }
        if linking.acyclic && links.would_cycle(from.index, to.index) {
            return Err(Error::Cycle { relation: self.name_of(relation), source, target });
        }
        Ok(Some([from, to]))
    }
}

impl Store {
    /// Cuts the links of an entity whose slot was just vacated, and gives `cascade` each source that
    /// goes with it. It runs no user code, and says whether `drop_cut_links` has anything to do.
    #[inline(always)]
    pub(super) fn cut_links_of(
        &mut self,
        entity: Entity,
        _slots: &Slots,
        mut cascade: impl FnMut(u32),
    ) -> bool {
        let Some(links) = &mut self.links else { return false };
        let cascades = self.info.role.linking().is_some_and(|linking| linking.cascade);
        while links.pop(End::Source, entity.index()).is_some() {}
        while let Some(source) = links.pop(End::Target, entity.index()) {
            if cascades {
                cascade(source);
            }
        }
        false
    }

    /// Called once a despawned entity has left its table, when the user's `Drop`s may run.
    pub(super) fn drop_cut_links(&mut self) {}
}
