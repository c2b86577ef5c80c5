//! Saving some of a world's entities.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::boundary::Boundary;
use super::capture::unsaveable;
use super::catalogue::{Catalogue, MemberEntry};
use super::image::Notes;
use super::prototype::INSTANCE_OF;
use super::{Member, MemberKind, Queued, SaveError, Scene, Value};
use crate::collections::End;
use crate::encoding::for_each_handle;
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{Schema, World};

impl<S: Schema> World<S> {
    /// A scene of some of the world's entities, for [`merge_with`](Self::merge_with) to bring back.
    /// It has their components, the timers that they own, and their links, also those to and from
    /// the entities that stay. It has no resources or unread events. An entity that is given twice
    /// counts once.
    ///
    /// After these entities, the scene lists the [prototypes](crate::template::Prototype) of any that are
    /// instances of shared templates, for a world that lacks them.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, serde::Serialize, serde::Deserialize)]
    /// struct Foe(Entity);
    /// # #[derive(Schema)] #[schema(components(Foe))] struct Game;
    /// # let mut world = World::<Game>::new();
    /// let player = world.spawn(());
    /// let orc = world.spawn(Foe(player));
    ///
    /// let part = world.to_partial_scene(world.view_filtered::<Entity, With<Foe>>().iter())?;
    /// world.despawn(orc)?;
    ///
    /// let orc = world.merge_with(&part, Some)?[&orc];
    /// assert_eq!(world.get::<Foe>(orc).unwrap().0, player);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], or as for [`to_bytes`](Self::to_bytes).
    #[doc(alias = "extract_entities")]
    pub fn to_partial_scene(
        &self,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<Scene<S>, Error> {
        let catalogue = Catalogue::of::<S>();
        catalogue.check_names()?;
        let mut capture = PartialCapture {
            world: self,
            scene: Scene::default(),
            boundary: Boundary::default(),
            chosen: HashSet::new(),
            listed: HashSet::new(),
        };
        entities.into_iter().try_for_each(|entity| capture.add_entity(entity))?;
        capture.chosen.clone_from(&capture.listed);
        if let Some(instance_of) = catalogue.get(MemberKind::Relation, INSTANCE_OF) {
            capture.add_prototypes(instance_of.index)?;
        }
        catalogue.saved(MemberKind::Relation).try_for_each(|entry| capture.add_links(entry))?;
        catalogue.saved(MemberKind::Event).try_for_each(|entry| capture.add_timers(entry))?;
        Ok(capture.finish())
    }

    /// Whether a handle names an entity, or is reserved for one.
    pub(super) fn is_in_use(&self, entity: Entity) -> bool {
        self.contains(entity) || self.state().reserved.contains(&entity)
    }
}

struct PartialCapture<'w, S: Schema> {
    world: &'w World<S>,
    scene: Scene<S>,
    boundary: Boundary,
    /// The indices of the entities that the caller gave.
    chosen: HashSet<u32>,
    /// The indices of the scene's entities, which are the chosen ones and their prototypes.
    listed: HashSet<u32>,
}

impl<S: Schema> PartialCapture<'_, S> {
    fn add_entity(&mut self, entity: Entity) -> Result<(), Error> {
        if !self.world.contains(entity) {
            return Err(Error::NoSuchEntity { entity, component: None });
        }
        if self.listed.insert(entity.index()) {
            self.scene.entities.push((entity, self.world.record(entity)?));
        }
        Ok(())
    }

    fn add_prototypes(&mut self, instance_of: usize) -> Result<(), Error> {
        let (storage, Some(prototype)) = (self.world.storage(), Member::prototype()) else {
            return Ok(());
        };
        // The list grows meanwhile, since a prototype may be an instance too.
        let mut next = 0;
        while let Some(&(instance, _)) = self.scene.entities.get(next) {
            next += 1;
            let target = storage.links(instance_of).target(instance.index());
            let Some(target) = target.map(|index| storage.slots().handle(index)) else { continue };
            if !self.listed.contains(&target.index())
                && self.world.record(target)?.get(prototype).is_some()
            {
                self.add_entity(target)?;
            }
        }
        Ok(())
    }

    /// Adds the links that lead from a listed entity or to a chosen one, grouped by their targets.
    fn add_links(&mut self, entry: &MemberEntry) -> Result<(), SaveError> {
        let (storage, member) = (self.world.idle(), Member::<S>::at(entry.position));
        let (graph, linking) = (storage.links(entry.index), storage.linking(entry.index));
        let is_saved = |&(id, _): &(u32, u32)| {
            let [source, target] = graph.ends_of(id);
            self.listed.contains(&source) || self.chosen.contains(&target)
        };
        // The id of each saved link that has `node` at this end, and its position in that ring.
        let saved_at = |end, node| graph.ids(end, node).zip(0..).filter(is_saved);
        let handles = |id| graph.ends_of(id).map(|node| storage.slots().handle(node));
        let placed = |(id, position)| {
            let [source, target] = handles(id);
            (source, target, position)
        };
        // The listed entities, and then the others that are at this end of a link with one of them.
        let nodes = |opposite: End| {
            let listed = self.scene.entities.iter().map(|(entity, _)| entity.index());
            let across = listed.clone().flat_map(|node| graph.across(opposite, node));
            let others = BTreeSet::from_iter(across.filter(|node| !self.listed.contains(node)));
            listed.chain(others)
        };
        let (mut among_sources, mut among_targets) = (Vec::new(), Vec::new());
        for target in nodes(End::Source) {
            for link @ (id, _) in saved_at(End::Target, target) {
                let [source, target] = handles(id);
                self.scene.links.push((member, source, target));
                if let Some(codec) = entry.link {
                    let data = (codec.value)(storage, entry.index, id);
                    let value = Value::encoded(member, |to| data.encode(to))?;
                    self.scene.link_values.insert((member, source, target), value);
                }
                if linking.many_sources && !self.chosen.contains(&target.index()) {
                    among_sources.push(placed(link));
                }
            }
        }
        if linking.many_targets {
            let has_order = |node: &u32| {
                !self.chosen.contains(node) || graph.ring(End::Source, *node).len() > 1
            };
            let sources = nodes(End::Target).filter(has_order);
            among_targets.extend(sources.flat_map(|node| saved_at(End::Source, node)).map(placed));
        }
        let named = |list: Vec<_>| (!list.is_empty()).then(|| (entry.name.clone(), list));
        self.boundary.among_sources.extend(named(among_sources));
        self.boundary.among_targets.extend(named(among_targets));
        Ok(())
    }

    fn add_timers(&mut self, entry: &MemberEntry) -> Result<(), SaveError> {
        let (world, member) = (self.world, Member::<S>::at(entry.position));
        let mut notes = Notes::new(entry.kind, entry.name.clone());
        let mut encoded = Vec::new();
        (entry.resource_codec().visit)(world.cell_at(entry.index), &mut |event, queued| {
            if let Some(timer @ Queued::Timer { id, owner: Some(owner), .. }) = queued
                && self.chosen.contains(&owner.index())
                && world.contains(owner)
            {
                notes.count = notes.count.max(id + 1);
                notes.queue.push(timer);
                encoded.push(Value::encoded(member, |to| event.encode(to)));
            }
            Ok(())
        })
        .map_err(|why| unsaveable(entry, &why))?;
        self.scene.queued.extend(encoded.into_iter().collect::<Result<Vec<_>, _>>()?);
        self.scene.outline.notes.extend((!notes.queue.is_empty()).then_some(notes));
        Ok(())
    }

    fn finish(self) -> Scene<S> {
        let Self { world, mut scene, mut boundary, chosen, .. } = self;
        let has_stayed = |it: &Entity| !chosen.contains(&it.index()) && world.is_in_use(*it);
        boundary.outside = scene.named_handles().into_iter().filter(has_stayed).collect();
        scene.boundary = Some(boundary);

        let (timeline, outline) = (&world.state().timeline, &mut scene.outline);
        outline.slots = world.idle().allocator().fresh;
        outline.ticks = timeline.time.ticks;
        // Reading the clock only for a timer that needs it lets two saves of one state be the same.
        let mut timers = outline.notes.iter().flat_map(|notes| &notes.queue);
        let needs_clock = timers.any(|it| matches!(it, Queued::Timer { in_ticks: false, .. }));
        outline.elapsed = if needs_clock { timeline.now() } else { timeline.time.elapsed };
        scene
    }
}

impl<S> Scene<S> {
    /// The ends of the scene's links, and each handle in its components, link data and queued values.
    pub(super) fn named_handles(&self) -> BTreeSet<Entity> {
        let ends = self.links.iter().flat_map(|&(_, source, target)| [source, target]);
        let mut found = BTreeSet::from_iter(ends);
        let components = self.entities.iter().flat_map(|(_, record)| record.iter().map(|it| it.0));
        for value in components.chain(self.link_values.values()).chain(&self.queued) {
            for_each_handle(value, |entity| _ = found.insert(entity));
        }
        found
    }
}
