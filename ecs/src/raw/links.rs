//! Making, cutting and reordering links. The numbers are the invariants in `storage.rs`.

use super::erased::ErasedLink;
use super::schema::Schema;
use super::storage::Storage;
use super::store::Store;
use super::world::World;
use crate::collections::{End, Graph};
use crate::entity::{Entity, Location, Slots};
use crate::error::Error;
use crate::meta::Linking;

impl<S: Schema> World<S> {
    /// Links two entities, unless they are linked. Where an end can have only one link, the new
    /// link replaces the old. A link with data gets the default value.
    #[inline]
    pub(crate) fn add_link(
        &mut self,
        relation: (usize, Linking),
        source: Entity,
        target: Entity,
    ) -> Result<(), Error> {
        self.add_link_at(relation, [source, target], None)
    }

    /// As [`add_link`](Self::add_link), and moves the source to a position among the target's.
    #[inline(always)]
    pub(crate) fn add_link_at(
        &mut self,
        (relation, linking): (usize, Linking),
        ends: [Entity; 2],
        position: Option<usize>,
    ) -> Result<(), Error> {
        let (ends, existing) = self.storage().check_link((relation, linking), ends)?;
        let storage = &mut self.core.storage;
        match (existing, position) {
            (Some(id), Some(position)) => {
                storage.links_mut(relation).place(End::Target, id, position)
            }
            (Some(_), None) => {}
            (None, _) => {
                if linking.has_values() {
                    storage.stores[relation].link_values_mut().erased.stage_default();
                }
                self.make_link((relation, linking), ends, position);
            }
        }
        Ok(())
    }

    /// As [`add_link`](Self::add_link), for live entities and a link that is known to be new, to
    /// replace no other and to close no cycle.
    #[inline]
    pub(crate) fn add_checked_link(
        &mut self,
        (relation, linking): (usize, Linking),
        ends: [Entity; 2],
    ) {
        const BARE: Linking = Linking {
            many_sources: true,
            many_targets: true,
            acyclic: false,
            cascade: false,
            data: false,
            tracked: false,
        };
        let find = |end| self.core.storage.slots.find(end).expect("the entity is alive");
        let ends = [find(ends[0]), find(ends[1])];
        if self.core.storage.stores[relation].link_values.is_none() {
            return self.make_link((relation, BARE), ends, None);
        }
        self.core.storage.stores[relation].link_values_mut().erased.stage_default();
        self.make_link((relation, linking), ends, None);
    }

    /// As [`add_link`](Self::add_link), with a value, which replaces that of a link that exists.
    pub(crate) fn add_erased_link(
        &mut self,
        relation: (usize, Linking),
        ends: [Entity; 2],
        value: ErasedLink,
    ) -> Result<(), Error> {
        self.add_staged_link(relation, ends, |storage| value.stage(storage, relation.0))
    }

    /// Makes a link with the value that `stage` stages, or gives that value to a link that exists.
    #[inline]
    pub(super) fn add_staged_link(
        &mut self,
        (relation, linking): (usize, Linking),
        ends: [Entity; 2],
        stage: impl FnOnce(&mut Storage),
    ) -> Result<(), Error> {
        let (ends, existing) = self.storage().check_link((relation, linking), ends)?;
        stage(&mut self.core.storage);
        if let Some(id) = existing {
            self.core.storage.stores[relation].link_values_mut().erased.swap_staged(id);
            self.drop_cut_links(relation);
        } else {
            self.make_link((relation, linking), ends, None);
        }
        Ok(())
    }

    /// Makes a link that has been checked, and whose value, if it needs one, has been staged.
    #[inline(always)]
    fn make_link(
        &mut self,
        (relation, linking): (usize, Linking),
        [from, to]: [Location; 2],
        position: Option<usize>,
    ) {
        self.observed(|world| {
            if !linking.many_targets {
                world.cut_first(relation, End::Source, from.index);
            }
            if !linking.many_sources {
                world.cut_first(relation, End::Target, to.index);
            }
            let storage = &mut world.core.storage;
            let id = storage.links_mut(relation).insert(from.index, to.index);
            if let Some(position) = position {
                storage.links_mut(relation).place(End::Target, id, position);
            }
            let (hint, tables) = (storage.stores[relation].sparse_hint, &mut *storage.tables.list);
            if tables[from.table].sparse_hints & tables[to.table].sparse_hints & hint == 0 {
                core::hint::cold_path();
                tables[from.table].sparse_hints |= hint;
                tables[to.table].sparse_hints |= hint;
            }
            if linking.has_values() {
                storage.stores[relation].link_values_mut().note_made(id);
            }
            world.after_link(relation, from.index, to.index);
        });
        if linking.has_values() {
            self.drop_cut_links(relation);
        }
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
        if let Some(target) = target {
            let id = storage.find_link(relation, [source, target])?;
            self.observed(|world| world.cut_link(relation, id));
        } else {
            let from = storage.slots.find(source);
            let from = from.ok_or_else(|| storage.no_such_entity(source, relation))?;
            self.observed(|world| while world.cut_first(relation, End::Source, from.index) {});
        }
        self.drop_cut_links(relation);
        Ok(())
    }

    /// Cuts the first link that has `node` at this end, and says whether there was one.
    #[inline(always)]
    fn cut_first(&mut self, relation: usize, end: End, node: u32) -> bool {
        let first = self.storage().links(relation).ids(end, node).next();
        first.map(|id| self.cut_link(relation, id)).is_some()
    }

    #[inline(always)]
    fn cut_link(&mut self, relation: usize, id: u32) {
        let [source, target] = self.storage().links(relation).ends_of(id);
        self.before_unlink(relation, source, target);
        self.core.storage.cut_link(relation, id);
    }

    /// Drops the values of cut links that no reader is yet to see.
    #[inline]
    pub(crate) fn drop_cut_links(&mut self, relation: usize) {
        self.core.storage.stores[relation].drop_cut_links();
    }

    /// Moves a link to a position among those that share this end of it.
    pub(crate) fn place_link(
        &mut self,
        relation: usize,
        ends: [Entity; 2],
        (end, position): (End, usize),
    ) -> Result<(), Error> {
        let id = self.storage().find_link(relation, ends)?;
        self.core.storage.links_mut(relation).place(end, id, position);
        Ok(())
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

    pub(crate) fn linking(&self, relation: usize) -> Linking {
        self.stores[relation].info.role.linking().expect("it is a relation")
    }

    /// The id of a link that must exist.
    #[inline]
    pub(crate) fn find_link(
        &self,
        relation: usize,
        [source, target]: [Entity; 2],
    ) -> Result<u32, Error> {
        let from = self.slots.find(source).ok_or_else(|| self.no_such_entity(source, relation))?;
        let id = self
            .slots
            .find(target)
            .and_then(|to| self.links(relation).find([from.index, to.index]));
        id.ok_or_else(|| Error::NotLinked { relation: self.name_of(relation), source, target })
    }

    /// The ends of a link that can be made, and its id if it exists already.
    #[inline(always)]
    pub(super) fn check_link(
        &self,
        (relation, linking): (usize, Linking),
        [source, target]: [Entity; 2],
    ) -> Result<([Location; 2], Option<u32>), Error> {
        let (Some(from), Some(to)) = (self.slots.find(source), self.slots.find(target)) else {
            return Err(self.dead_link(relation, [source, target]));
        };
        let links = self.links(relation);
        let existing = links.find([from.index, to.index]);
        if existing.is_none() && linking.acyclic && links.would_cycle(from.index, to.index) {
            return Err(Error::Cycle { relation: self.name_of(relation), source, target });
        }
        Ok(([from, to], existing))
    }

    #[cold]
    fn dead_link(&self, relation: usize, [source, target]: [Entity; 2]) -> Error {
        let dead = if self.slots.find(source).is_none() { source } else { target };
        Error::DeadLink { relation: self.name_of(relation), source, target, dead }
    }

    /// It runs no user code.
    #[inline]
    pub(super) fn cut_link(&mut self, relation: usize, id: u32) {
        let ends = self.links_mut(relation).cut(id);
        if self.stores[relation].link_values.is_some() {
            self.stores[relation].note_cut(id, ends.map(|node| self.slots.handle(node)));
        }
    }
}

impl Store {
    /// Cuts the links of an entity whose slot was just vacated, and gives `cascade` each source that
    /// goes with it. It runs no user code, and says whether `drop_cut_links` has anything to do.
    #[inline(always)]
    pub(super) fn cut_links_of(
        &mut self,
        entity: Entity,
        slots: &Slots,
        mut cascade: impl FnMut(u32),
    ) -> bool {
        let cascades = self.info.role.linking().is_some_and(|linking| linking.cascade);
        let mut orphan = |source| {
            if cascades {
                cascade(source);
            }
        };
        if self.link_values.is_some() {
            return self.cut_links_with_values(entity, slots, &mut orphan);
        }
        let Some(links) = &mut self.links else { return false };
        while links.pop(End::Source, entity.index()).is_some() {}
        while let Some(source) = links.pop(End::Target, entity.index()) {
            orphan(source);
        }
        false
    }

    #[inline(never)]
    fn cut_links_with_values(
        &mut self,
        entity: Entity,
        slots: &Slots,
        orphan: &mut dyn FnMut(u32),
    ) -> bool {
        // The other end of a link is alive (6), but the entity's own slot has no handle any more.
        let handle = |node| if node == entity.index() { entity } else { slots.handle(node) };
        let mut has_cut = false;
        for end in [End::Source, End::Target] {
            while let Some(links) = &mut self.links
                && let Some(id) = { links.ids(end, entity.index()).next() }
            {
                let ends = links.cut(id);
                self.note_cut(id, ends.map(handle));
                has_cut = true;
                if end == End::Target {
                    orphan(ends[0]);
                }
            }
        }
        has_cut
    }

    fn note_cut(&mut self, id: u32, ends: [Entity; 2]) {
        let Some(values) = &mut self.link_values else { return };
        let journal = self.tracker.as_mut().map(|tracker| tracker.journal.get_mut());
        // SAFETY: `Store::new` takes a relation's journal from its values.
        unsafe { values.note_cut(id, ends, journal) };
    }

    /// Drops the values of cut links. The storage's invariants must hold, as `Drop`s run.
    #[inline]
    pub(super) fn drop_cut_links(&mut self) {
        if let Some(values) = &mut self.link_values {
            values.drop_unwanted(self.tracker.as_mut().map(|tracker| tracker.journal.get_mut()));
        }
    }
}
